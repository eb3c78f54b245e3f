"""The cells of a pandas DataFrame, as text."""

from __future__ import annotations

import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def frame_rows(frame: pd.DataFrame) -> list[list[str]]:
    """The header and then each row, as the text that a CSV file would hold. A named index counts as columns."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    rows = [[str(name) for name in frame.columns]]
    for values in frame.astype(object).where(frame.notna(), "").to_numpy():
        rows.append([cell_text(value) for value in values])
    return rows


def cell_text(value: object) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        # pandas holds whole numbers as floats once their column has a gap; an ID of 7 must not become "7.0".
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
