"""Tumour volume: the simplest rival of any signature, and the sign of a responder."""

import re
from collections.abc import Sequence

import numpy as np

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.names import VISITS, feature_column, is_radiomic, volume_column
from rectal_radiomics.training.data.clinical import label_for
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Floats

_VOLUME_FEATURE = re.compile(r"_shape_(Mesh|Voxel)Volume$")


def tumour_volumes(sample: Sample, columns: Sequence[str]) -> dict[str, Floats]:
    """In mL, at the visits that these features come from and at which every patient's is known."""
    needed: set[str] = set()
    for column in filter(None, map(feature_column, columns)):
        needed.update(column.visits)
    volumes = {}
    for visit in filter(needed.__contains__, VISITS):
        header = sample.table.sheet.find(volume_column(visit, "tumour"))
        if header:
            volumes[visit] = sample.table.numbers([header])[sample.rows, 0]
    return {visit: volume for visit, volume in volumes.items() if not np.isnan(volume).any()}


def volume_predictors(sample: Sample, columns: Sequence[str]) -> list[Predictor]:
    """From the contours; or, in a table made elsewhere, from its first volume feature."""
    found = {volume_column(visit, "tumour"): volume for visit, volume in tumour_volumes(sample, columns).items()}
    if not found:
        features = [name for name in columns if _VOLUME_FEATURE.search(name) and not feature_column(name)][:1]
        found = {name: sample.table.numbers([name])[sample.rows, 0] for name in features}
    return [_predictor(name, volume) for name, volume in found.items() if np.ptp(volume) > 0]


def _predictor(name: str, volume: Floats) -> Predictor:
    label, unit = name, ""
    if not is_radiomic(name):
        label, unit = label_for(name, "mL"), "mL"
    if volume.min() < 0:  # it has been standardised
        return Predictor(NumberTerm(name=name, label=label), volume)
    return Predictor(NumberTerm(name=name, label=label, unit=unit, transform="log1p"), volume)
