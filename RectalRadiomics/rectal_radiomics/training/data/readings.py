"""Second readings: features from other contours, and another reader's stages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.tables.values import spelling
from rectal_radiomics.training.data.joining import Source, read_patients
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Floats, Indices

_FEWEST_RETESTED = 8
_MOST_LEVELS = 12


def read_retest(path: TableSource, source: Source, sample: Sample, columns: Sequence[str]) -> tuple[Indices, Floats]:
    """The sample's rows that were read again, and their features from that reading."""
    table = read_patients(path, source)
    if sample.table.protocol:
        table.require_extraction(sample.table.protocol.extraction)
    table = table.respelt(columns)
    row_of = {patient: row for row, patient in reversed(list(enumerate(table.patients)))}
    rows = np.array([row for row in sample.first_rows if sample.patients[row] in row_of], dtype=np.intp)
    if len(rows) < _FEWEST_RETESTED:
        raise InputError(
            f"{table.sheet.path} shares only {len(rows)} patients with the study",
            f"an ICC needs a second reading of at least {_FEWEST_RETESTED}, under the same IDs.",
        )
    return rows, table.numbers(columns)[[row_of[sample.patients[row]] for row in rows]]


def read_agreement(pair: str, sample: Sample) -> tuple[Variable, Variable]:
    """Two columns named as FIRST=SECOND, on the levels that either has."""
    names = [sample.table.column(name.strip()) for name in pair.split("=")]
    if len(names) != 2:
        raise InputError(f"'{pair}' is not two columns", "give --agreement as FIRST=SECOND, such as ymrT=ymrT_reader2.")
    columns = [read_column(sample.table.sheet, name, "category") for name in names]
    letter = columns[0].declaration.stage or columns[1].declaration.stage
    keys = pd.DataFrame([column.texts for column in columns]).T.iloc[sample.rows]
    keys = keys.map(lambda text: spelling(text, letter))
    levels = tuple(sorted(set(keys.to_numpy().ravel()) - {""}))
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise InputError(f"'{pair}' has {len(levels)} different values", f"kappa needs 2 to {_MOST_LEVELS} categories.")
    positions = {level: position for position, level in enumerate(levels)}
    first, second = (keys[reader].map(positions).to_numpy(dtype=float) for reader in keys)
    return Variable(names[0], first, levels), Variable(names[1], second, levels)
