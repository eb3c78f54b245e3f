"""Second readings: features from other contours, and another reader's stages."""

from collections.abc import Sequence

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.tables.values import is_blank, stage_letter
from rectal_radiomics.training.data.joining import Source, read_patients
from rectal_radiomics.training.data.outcome import spelling
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.data.roster import Sample
from rectal_radiomics.training.statistics.arrays import Floats, Indices

_FEWEST_RETESTED = 8
_MOST_LEVELS = 12


def read_retest(path: TableSource, source: Source, sample: Sample, columns: Sequence[str]) -> tuple[Indices, Floats]:
    """The sample's rows that were read again, and their features from that reading."""
    table = read_patients(path, source)
    table.require_extraction(sample.table.protocol.extraction if sample.table.protocol else None)
    row_of = {patient: row for row, patient in reversed(list(enumerate(table.patients)))}
    rows = np.array([row for row in sample.first_rows if sample.patients[row] in row_of], dtype=np.intp)
    if len(rows) < _FEWEST_RETESTED:
        raise InputError(
            f"{table.sheet.path} shares only {len(rows)} patients with the study; an ICC needs a second reading of at "
            f"least {_FEWEST_RETESTED}, under the same IDs."
        )
    return rows, table.numbers(columns)[[row_of[sample.patients[row]] for row in rows]]


def read_agreement(pair: str, sample: Sample) -> tuple[Variable, Variable]:
    """Two columns named as FIRST=SECOND, on the levels that either has."""
    names = [sample.table.column(name.strip()) for name in pair.split("=")]
    if len(names) != 2:
        raise InputError(f"'{pair}' is not two columns; give --agreement as FIRST=SECOND, such as ymrT=ymrT_reader2.")
    texts = [sample.text(name) for name in names]
    letter = stage_letter(names[0], texts[0]) or stage_letter(names[1], texts[1])
    keys = [[None if is_blank(text) else spelling(text, letter) for text in column] for column in texts]
    levels = tuple(sorted({key for column in keys for key in column if key is not None}))
    if not 1 < len(levels) <= _MOST_LEVELS:
        raise InputError(f"'{pair}' has {len(levels)} different values; kappa needs 2 to {_MOST_LEVELS} categories.")
    first, second = (
        Variable(name, np.array([np.nan if key is None else levels.index(key) for key in column], dtype=float), levels)
        for name, column in zip(names, keys, strict=True)
    )
    return first, second
