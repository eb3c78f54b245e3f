"""Supplying from local patients what a paper leaves out of its signature."""

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import signature_scores, unscaled_values
from rectal_radiomics.models.terms import CategoryTerm, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.models.transforms import Harmonisation
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.data.volumes import tumour_volumes
from rectal_radiomics.training.fitting.harmonisation import Combat
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.training.steps.imputation import fill_values, remnants_of


class UnscaledSignature:
    """A published signature, with the sample's raw values of its features."""

    def __init__(self, term: SignatureTerm, sample: Sample, sites: list[str]) -> None:
        columns = [feature.column for feature in term.features]
        self._term = term
        self._x = sample.table.numbers(columns)[sample.rows]
        self._sites = np.array(sites)
        self._remnants = remnants_of(columns, tumour_volumes(sample, columns))
        empty = np.isnan(self._x).mean(axis=0) > 0.5
        if empty.any():
            cause = f"'{columns[empty.argmax()]}' could not be computed for most patients"
            raise InputError(cause, "check their images and contours.")

    def completed_on(self, rows: Flags) -> Predictor:
        """With the harmonisation, imputation and scaling that these rows give."""
        combat = Combat.fit(self._x[rows], self._sites[rows], "auto")
        x = combat.transform(self._x, self._sites)[rows]
        fills = fill_values(x, [(volume[rows], columns) for volume, columns in self._remnants])
        features = []
        for position, feature in enumerate(self._term.features):
            features.append(_completed(feature, x[:, position], float(fills[position]), combat.stored(position)))
        term = self._term.model_copy(update={"features": tuple(features), "intercept": self._term.intercept or 0.0})
        return Predictor(term, signature_scores(term, self._x, self._sites))


def _completed(feature: SignatureFeature, raw: Floats, fill: float, harmonisation: Harmonisation) -> SignatureFeature:
    raw = np.where(np.isnan(raw), fill, raw)
    values = unscaled_values(feature.model_copy(update={"harmonisation": None}), raw)
    local = {
        "centre": float(values.mean()),
        "scale": float(values.std(ddof=1)),
        "fill": fill,
        "range": (float(raw.min()), float(raw.max())),
        "harmonisation": harmonisation,
    }
    supplied = {key: value for key, value in local.items() if getattr(feature, key) is None}
    if feature.scale is None and np.ptp(values) <= 1e-12 * abs(values[0]):
        # With no spread to scale by, a later patient's other value could only be given an arbitrary effect.
        supplied |= {"scale": 1.0, "weight": 0.0}
    return feature.model_copy(update=supplied)


def what_is_missing(model: Model) -> tuple[str, ...]:
    missing = []
    if model.intercept is None:
        missing.append("the intercept")
    for term in model.terms:
        if isinstance(term, SignatureTerm) and any(f.centre is None or f.scale is None for f in term.features):
            missing.append(f"the scaling of {term.label}")
        if _lacks_weight(term):
            missing.append(f"the weight of {term.label}")
    return tuple(missing)


def _lacks_weight(term: Term) -> bool:
    if isinstance(term, CategoryTerm):
        return any(level.coefficient is None for level in term.levels)
    return term.coefficient is None
