"""Features of a tumour that treatment may have made to vanish."""

from collections.abc import Sequence

import numpy as np

from rectal_radiomics.names import feature_column
from rectal_radiomics.training.statistics.arrays import Indices


def follow_up_visits(columns: Sequence[str]) -> dict[str, Indices]:
    """For each visit during or after treatment, the positions of the tumour features that need it."""
    positions: dict[str, list[int]] = {"mid": [], "post": []}
    for position, name in enumerate(columns):
        column = feature_column(name)
        if column and column.region == "tumour" and column.visit != "pre":
            positions[column.visits[-1]].append(position)
    return {visit: np.array(found, dtype=np.intp) for visit, found in positions.items() if found}
