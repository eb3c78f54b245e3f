"""Running a recipe's steps on training rows, and folding them into one linear score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from rectal_radiomics.models.terms import SignatureFeature
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath
from rectal_radiomics.training.steps.base import Context, Screen, Step, Weighing
from rectal_radiomics.training.steps.blend import Blend
from rectal_radiomics.training.steps.scaling import Scale, Scaling
from rectal_radiomics.training.steps.smote import Smote

_INNER_FOLDS = 5


@dataclass(frozen=True)
class FittedSignature:
    columns: Indices
    """Positions among the candidates; none where the steps left nothing."""
    fills: Floats
    scaling: Scaling
    weights: Floats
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

    def score(self, candidates: Floats) -> Floats:
        x = candidates[:, self.columns]
        return self.intercept + self.scaling.apply(np.where(np.isnan(x), self.fills, x)) @ self.weights

    def features(self, names: Sequence[str], candidates: Floats) -> tuple[SignatureFeature, ...]:
        """As the model file stores them, the heaviest first."""
        return tuple(
            SignatureFeature(
                column=names[self.columns[index]],
                weight=self.weights[index],
                centre=self.scaling.centre[index],
                scale=self.scaling.scale[index],
                curve=self.scaling.curve(index),
                fill=self.fills[index],
                range=(np.nanmin(values := candidates[:, self.columns[index]]), np.nanmax(values)),
            )
            for index in np.argsort(-np.abs(self.weights), kind="stable").tolist()
        )


def fit_signature(
    steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context, *, hold_out: bool
) -> FittedSignature:
    """With ``hold_out``, also score each training row with a signature that did not see its outcome."""
    signature = _run_steps(steps, x, y, fills, context)
    if not hold_out or not signature.columns.size:
        return replace(signature, held_out_scores=None)
    if signature.held_out_scores is not None:
        return signature

    # Signatures differ in offset and spread from fold to fold, so each is first put on the scale of the whole one.
    whole, scores = signature.score(x), np.zeros(len(y))
    for fold in np.unique(folds := context.folds(y, _INNER_FOLDS)[0]):
        rest = folds != fold
        score = _run_steps(steps, x[rest], y[rest], fills, context.of_rows(rest)).score(x)
        if np.ptp(score[rest]) > 0:
            scores[~rest] = (score[~rest] - score[rest].mean()) / score[rest].std()
    return replace(signature, held_out_scores=whole.mean() + whole.std() * scores)


def _run_steps(steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context) -> FittedSignature:
    candidates, missing = x.shape[1], np.isnan(x)
    x = np.where(missing, fills, x)
    # Values that differ only in their last digits are one value, rounded in different ways.
    usable = (missing.mean(axis=0) <= 0.5) & (np.ptp(x, axis=0) > 1e-12 * np.abs(fills))
    columns, x, context = np.flatnonzero(usable), x[:, usable], context.of_columns(usable)
    scaling = Scaling(np.zeros(len(columns)), np.ones(len(columns)))
    funnel = [("Candidates", candidates), ("Measured and varying", len(columns))]
    fitted: list[Step] = []
    weights, intercept = np.zeros(0), 0.0

    for step in steps:
        if not columns.size:
            break
        fitted.append(step := clone(step).fit(x, y, context))
        if isinstance(step, Scale):
            x, scaling = step.transform(x), step.scaling_
        elif isinstance(step, Smote):
            x, y, context = step.resample(x, y, context)
        elif isinstance(step, Screen | Weighing):
            kept = np.flatnonzero(step.support_ if isinstance(step, Screen) else step.coef_)
            columns, x, scaling, context = columns[kept], x[:, kept], scaling.of_columns(kept), context.of_columns(kept)
            funnel.append((step.title, len(kept)))
            if isinstance(step, Weighing):
                weights, intercept = step.coef_[kept], step.intercept_

    def learned(name: str) -> list:
        return [getattr(step, name) for step in fitted if hasattr(step, name)] or [None]

    # A blend cross-validates itself, which serves only if no earlier step chose its input by the outcome.
    blind = isinstance(steps[-1], Blend) and not any(step.sees_outcome for step in steps[:-1])
    return FittedSignature(
        columns,
        fills[columns],
        scaling,
        weights[: len(columns)],
        intercept,
        gives_logits=getattr(steps[-1], "gives_logits", False),
        funnel=tuple(funnel),
        path=learned("path_")[-1],
        icc=learned("icc_")[0],
        held_out_scores=learned("held_out_scores_")[-1] if blind else None,
    )
