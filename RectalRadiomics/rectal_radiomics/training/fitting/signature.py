"""A signature: a fitted pipeline, with scores for its training rows from pipelines that did not see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.scorer import signature_scores
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.fitting.pipeline import Pipeline, fit_pipeline
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath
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
    held_out_scores: Floats | None = None
    """For the training rows, each from a signature built without it."""

    def among(self, positions: Indices) -> "FittedSignature":
        """For a wider table, in which the candidates have these positions."""
        return replace(self, columns=positions[self.columns])

    def score(self, candidates: Floats, sites: SiteNames | None = None) -> Floats:
        """By the code that applies a stored model."""
        term = SignatureTerm.model_construct(name="", label=LABEL, intercept=self.intercept, features=self.unnamed)
        return signature_scores(term, candidates[:, self.columns], sites)

    def features(self, names: Sequence[str], candidates: Floats) -> tuple[SignatureFeature, ...]:
        """As the model file stores them, with their ranges in ``candidates``, the heaviest first."""
        features = []
        for column, feature in zip(self.columns, self.unnamed, strict=True):
            values = candidates[:, column]
            span = (float(np.nanmin(values)), float(np.nanmax(values)))
            features.append(feature.model_copy(update={"column": names[column], "range": span}))
        return tuple(sorted(features, key=lambda feature: -abs(feature.weight)))


def fit_signature(
    steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context, *, hold_out: bool
) -> FittedSignature:
    """With ``hold_out``, also score each training row with a signature that did not see its outcome."""
    pipeline = fit_pipeline(steps, x, y, fills, context)
    signature = _signature_of(pipeline)
    if not hold_out or not signature.columns.size:
        return signature

    *earlier, last = pipeline.steps
    assert isinstance(last, Regression)
    # A step's own cross-validation serves only if no earlier step chose its input by the outcome.
    if last.held_out_scores_ is not None and not any(step.sees_outcome for step in earlier):
        return replace(signature, held_out_scores=last.held_out_scores_)

    # Signatures differ in offset and spread from fold to fold, so each is put on the scale of the whole one.
    whole = signature.score(x)
    scores = _standard_held_out_scores(steps, x, y, fills, context)
    return replace(signature, held_out_scores=whole.mean() + whole.std() * scores)


def _standard_held_out_scores(steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context) -> Floats:
    folds = context.folds(y, _INNER_FOLDS)[0]
    scores = np.zeros(len(y))
    for fold in np.unique(folds):
        rest = folds != fold
        pipeline = fit_pipeline(steps, x[rest], y[rest], fills, context.of_rows(rest))
        score = _signature_of(pipeline).score(x)
        if np.ptp(score[rest]) > 0:
            scores[~rest] = (score[~rest] - score[rest].mean()) / score[rest].std()
    return scores


def _signature_of(pipeline: Pipeline) -> FittedSignature:
    path, icc, gives_logits = None, None, False
    for step in pipeline.steps:
        if isinstance(step, Reliability):
            icc = step.icc_
        if isinstance(step, Regression):
            path = step.path_ or path
            gives_logits = step.gives_logits
    return FittedSignature(
        pipeline.columns, pipeline.features, pipeline.intercept, gives_logits, pipeline.funnel, path, icc
    )
