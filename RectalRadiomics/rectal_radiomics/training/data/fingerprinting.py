"""Leaving a sample's fingerprints in a model, and finding them again in another cohort."""

import zlib
from collections.abc import Sequence

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.names import is_radiomic
from rectal_radiomics.tables.fingerprints import (
    MOST_COLUMNS,
    Band,
    Values,
    fingerprint,
    image_band,
    recognised,
    same_images,
)
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Flags

_LEVEL_CODES = 2**16


def with_fingerprints(model: Model, sample: Sample) -> Model:
    """The model, able to recognise these patients too."""
    table = sample.table
    # The model's own features come first, since any table that it scores has those.
    columns = list(dict.fromkeys([*model.feature_columns, *table.radiomic_columns]))[:MOST_COLUMNS]
    features = {name: values[sample.rows] for name, values in _features(table, columns).items()}
    terms = {name: values[sample.rows] for name, values in _clinical(model, table).items()}
    terms |= {name: features[name] for name in model.feature_columns[:MOST_COLUMNS]}
    bands = fingerprint(sample.patients, features, terms)
    bands += image_band([table.image_digests[row] for row in sample.rows[sample.first_rows]])
    return model.model_copy(update={"fingerprints": (*model.fingerprints, *bands)})


def training_rows(model: Model, table: FeatureTable) -> Flags:
    """The rows of patients that the model was trained or tuned on, whatever their IDs, order and contours."""
    if not model.fingerprints:
        return np.zeros(len(table.patients), dtype=bool)
    clinical = _clinical(model, table)
    wanted = [name for name in _columns(model.fingerprints) if is_radiomic(name) or name in model.feature_columns]
    table = table.respelt(wanted)
    features = _features(table, [name for name in wanted if name in table.sheet.rows[0]])
    by_values = recognised(model.fingerprints, table.patients, {**features, **clinical})
    return by_values | same_images(model.fingerprints, table.image_digests)


def _columns(bands: Sequence[Band]) -> list[str]:
    columns: dict[str, float] = {}
    for band in bands:
        columns |= band.steps
    return list(columns)


def _features(table: FeatureTable, columns: Sequence[str]) -> Values:
    return dict(zip(columns, table.numbers(columns).T, strict=True))


def _clinical(model: Model, table: FeatureTable) -> Values:
    values = {}
    for term in model.clinical_terms:
        read = Predictor.read(term, table.sheet.rows).values
        if isinstance(term, CategoryTerm):
            # By name, since tuning may add a level or drop one.
            codes = np.array([zlib.crc32(level.name.encode()) % _LEVEL_CODES for level in term.levels] + [np.nan])
            read = codes[np.nan_to_num(read, nan=-1).astype(int)]
        if not np.isnan(read).all():
            values[term.name] = read
    return values
