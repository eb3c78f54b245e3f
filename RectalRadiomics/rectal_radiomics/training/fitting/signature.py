"""A signature: a fitted pipeline, with scores for its training rows from pipelines that did not see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.scorer import signature_scores
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.fitting.harmonisation import Combat
from rectal_radiomics.training.fitting.pipeline import InnerFit, Pipeline, fit_pipeline
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath
from rectal_radiomics.training.statistics.weights import standardise
from rectal_radiomics.training.steps import Context, Regression, Reliability, Step

LABEL = "Radiomic score"

_INNER_FOLDS = 5


@dataclass(frozen=True)
class FittedSignature:
    """What is kept of a pipeline. Its fitted steps are not, as they hold arrays over every candidate."""

    columns: Indices
    """Positions among the candidates; none where the steps left nothing."""
    unnamed: tuple[SignatureFeature, ...]
    """One for each of ``columns``."""
    intercept: float
    gives_logits: bool
    funnel: tuple[tuple[str, int], ...]
    path: LassoPath | None = None
    icc: Floats | None = None
    icc_columns: Indices | None = None
    """The position among the candidates of each of ``icc``."""
    inner: tuple[InnerFit, ...] = ()
    nested: bool = False
    """The inner fits repeated every step, and are not the last step's own folds."""

    def among(self, positions: Indices) -> "FittedSignature":
        """For a wider table, in which the candidates have these positions."""
        inner = tuple(replace(fit, columns=positions[fit.columns]) for fit in self.inner)
        signature = replace(self, columns=positions[self.columns], inner=inner)
        if self.icc_columns is None:
            return signature
        return replace(signature, icc_columns=positions[self.icc_columns])

    def harmonised_by(self, combat: Combat) -> "FittedSignature":
        """For raw values, where it was fitted on those that ``combat`` gave."""
        pairs = zip(self.columns.tolist(), self.unnamed, strict=True)
        features = tuple(feature.model_copy(update={"harmonisation": combat.stored(at)}) for at, feature in pairs)
        return replace(self, unnamed=features)

    def score(self, candidates: Floats, sites: SiteNames | None = None) -> Floats:
        """By the code that applies a stored model."""
        term = SignatureTerm.model_construct(name="", label=LABEL, intercept=self.intercept, features=self.unnamed)
        return signature_scores(term, candidates[:, self.columns], sites)

    def held_out_scores(self, scores: Floats, weights: Floats) -> Floats:
        """For the training rows, whose ``scores`` these are, each from a signature built without it."""
        standard = np.zeros(len(scores))
        for fit in self.inner:
            # Signatures differ in offset and spread from fold to fold, so each is put on the scale of the whole one.
            seen = standardise(fit.scores[:, None], weights * ~fit.held_out)
            standard[fit.held_out] = seen.values[fit.held_out, 0]
        whole = standardise(scores[:, None], weights)
        return whole.centre + np.nan_to_num(whole.scale, posinf=0) * standard

    def features(self, names: Sequence[str], harmonised: Floats) -> tuple[SignatureFeature, ...]:
        """As the model file stores them, with their ranges among the ``harmonised`` candidates, the heaviest first."""
        features = []
        for column, feature in zip(self.columns, self.unnamed, strict=True):
            values = harmonised[:, column]
            span = (float(np.nanmin(values)), float(np.nanmax(values)))
            features.append(feature.model_copy(update={"column": names[column], "range": span}))
        return tuple(sorted(features, key=lambda feature: -abs(feature.weight)))


def fit_signature(
    steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context, *, hold_out: bool
) -> FittedSignature:
    """With ``hold_out``, also fit it without each of some inner folds."""
    pipeline = fit_pipeline(steps, x, y, fills, context)
    signature = _signature_of(pipeline)
    if not hold_out or not signature.columns.size:
        return signature
    if pipeline.inner:
        return replace(signature, inner=pipeline.inner)

    folds, inner = context.folds(y, _INNER_FOLDS)[0], []
    for fold in np.unique(folds):
        rest = folds != fold
        part = _signature_of(fit_pipeline(steps, x[rest], y[rest], fills, replace(context.of_rows(rest), inner=True)))
        inner.append(InnerFit(~rest, part.columns, part.score(x)))
    return replace(signature, inner=tuple(inner), nested=True)


def _signature_of(pipeline: Pipeline) -> FittedSignature:
    signature = FittedSignature(pipeline.columns, pipeline.features, pipeline.intercept, False, pipeline.funnel)
    for step, columns in zip(pipeline.steps, pipeline.inputs, strict=True):
        if isinstance(step, Reliability) and step.icc_ is not None:
            signature = replace(signature, icc=step.icc_, icc_columns=columns)
        if isinstance(step, Regression):
            signature = replace(signature, path=step.path_ or signature.path, gives_logits=step.gives_logits)
    return signature
