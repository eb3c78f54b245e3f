"""Supplying from local patients what a paper leaves out of its signature."""

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import signature_scores
from rectal_radiomics.models.terms import CategoryTerm, SignatureTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import Sample
from rectal_radiomics.training.data.volumes import tumour_volumes
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.training.steps.imputation import fill_values, remnants_of


class UnscaledSignature:
    """A published signature, with the sample's raw values of its features."""

    def __init__(self, term: SignatureTerm, sample: Sample) -> None:
        columns = [feature.column for feature in term.features]
        self._term, self._x = term, sample.table.numbers(columns)[sample.rows]
        self._remnants = remnants_of(columns, tumour_volumes(sample, columns))
        if (empty := np.isnan(self._x).mean(axis=0) > 0.5).any():
            raise InputError(
                f"'{columns[empty.argmax()]}' could not be computed for most patients; check their images and contours."
            )

    def completed_on(self, rows: Flags) -> Predictor:
        x = self._x[rows]
        fills = fill_values(x, [(volume[rows], columns) for volume, columns in self._remnants])
        features = []
        for feature, values, fill in zip(self._term.features, x.T, fills.tolist(), strict=True):
            values = np.where(np.isnan(values), fill, values)
            span = (float(values.min()), float(values.max()))
            if feature.curve:
                knots, heights = np.array(feature.curve).T
                values = np.interp(values, knots, heights)
            local = {"centre": float(values.mean()), "scale": float(values.std(ddof=1)), "fill": fill, "range": span}
            if np.ptp(values) <= 1e-12 * abs(values[0]):
                # With no spread to scale by, a later patient's other value could only be given an arbitrary effect.
                local |= {"scale": 1.0} | ({"weight": 0.0} if feature.scale is None else {})
            missing = {key: value for key, value in local.items() if key == "weight" or getattr(feature, key) is None}
            features.append(feature.model_copy(update=missing))
        term = self._term.model_copy(update={"features": tuple(features), "intercept": self._term.intercept or 0.0})
        return Predictor(term, signature_scores(term, self._x))


def what_is_missing(model: Model) -> tuple[str, ...]:
    missing = ["the intercept"] * (model.intercept is None)
    for term in model.terms:
        if isinstance(term, SignatureTerm) and any(f.centre is None or f.scale is None for f in term.features):
            missing.append(f"the scaling of {term.label}")
        parts = term.levels if isinstance(term, CategoryTerm) else (term,)
        if any(part.coefficient is None for part in parts):
            missing.append(f"the weight of {term.label}")
    return tuple(missing)
