"""The columns of a features table or a spreadsheet that can be an outcome or a clinical term."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.tables.sheet import Sheet
from RectalRadiomicsLib.scene.prediction.clinical import tableStamps


def clinicalColumns(table: Path) -> Sheet:
    """With what was declared of them. They are kept, since reading the features too takes seconds."""
    return _read(table, tableStamps(table))


@lru_cache(2)
def _read(path: Path, stamps: object) -> Sheet:
    table = read_feature_table(path)
    others = {*table.radiomic_columns, *table.bookkeeping_columns}
    headers = tuple(header for header in table.columns if header not in others)
    rows = []
    for row in table.sheet.rows:
        rows.append({header: row[header] for header in headers})
    return replace(table.sheet, headers=headers, rows=rows)
