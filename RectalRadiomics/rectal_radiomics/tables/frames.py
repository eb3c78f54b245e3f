"""A written table as a pandas DataFrame. Only this module of ``tables`` imports pandas, which is slow to load."""

import re

import pandas as pd

from rectal_radiomics.files import StrPath
from rectal_radiomics.tables.sheet import ID_HEADERS, read_sheet

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|-?inf")


def read_frame(path: StrPath) -> pd.DataFrame:
    """A table that this product wrote: IDs as text, numbers to the last digit, and empty cells as NaN."""
    sheet = read_sheet(path)
    id_header = sheet.find(*ID_HEADERS)
    columns: dict[str, object] = {}
    for header in sheet.headers:
        texts = [row[header] for row in sheet.rows]
        if header != id_header and all(_PLAIN_NUMBER.fullmatch(text) for text in texts if text):
            columns[header] = [float(text or "nan") for text in texts]
        else:
            columns[header] = [text or None for text in texts]
    return pd.DataFrame(columns)
