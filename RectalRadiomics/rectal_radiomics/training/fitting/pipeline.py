"""Running a recipe's steps on training rows, and folding them into one linear score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import SignatureFeature
from rectal_radiomics.models.transforms import Curve, Linear, Transform
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.steps.base import Batch, Regression, Resampler, Screen, Step, Transformer
from rectal_radiomics.training.steps.context import Context

_FEATURES_CHECKED = 5


@dataclass(frozen=True)
class InnerFit:
    """A signature built without some of the training rows."""

    held_out: Flags
    columns: Indices
    scores: Floats
    """For all the training rows, up to a constant."""


@dataclass(frozen=True)
class Pipeline:
    """The fitted steps, and the features that came out of them in the form that a model stores."""

    steps: tuple[Step, ...]
    inputs: tuple[Indices, ...]
    """For each step, the positions among the candidates of the features that it was given."""
    funnel: tuple[tuple[str, int], ...]
    """The features left after each step that drops some."""
    columns: Indices
    """Positions among the candidates; none where the steps left nothing."""
    features: tuple[SignatureFeature, ...] = ()
    """One for each of ``columns``, still without its name."""
    intercept: float = 0.0
    inner: tuple[InnerFit, ...] = ()
    """From the last step's own cross-validation, where that is honest."""


def fit_pipeline(steps: Sequence[Step], x: Floats, y: Floats, fills: Floats, context: Context) -> Pipeline:
    """``x`` is rows by candidates, with NaN where the feature's value in ``fills`` is imputed."""
    missing = np.isnan(x)
    x = np.where(missing, fills, x)
    # Values that differ only in their last digits are one value, rounded in different ways.
    usable = (missing.mean(axis=0) <= 0.5) & (np.ptp(x, axis=0) > 1e-12 * np.abs(fills))
    batch = Batch(x, y, context, np.arange(x.shape[1])).keep(_without_copies(x, np.flatnonzero(usable)))
    funnel = [("Candidates", x.shape[1]), ("Measured, varying and distinct", len(batch.columns))]

    fitted: list[Step] = []
    inputs = []
    for unfitted in steps:
        if not batch.columns.size:
            break
        step = clone(unfitted).fit(batch.x, batch.y, batch.context)
        before, batch = batch, step.apply(batch)
        if isinstance(step, Transformer):
            _check_stored_form(step, before, batch)
        fitted.append(step)
        inputs.append(before.columns)
        if isinstance(step, Screen | Regression):
            funnel.append((step.title, len(batch.columns)))
    if not batch.columns.size:
        return Pipeline(tuple(fitted), tuple(inputs), tuple(funnel), batch.columns)

    last = fitted[-1]
    assert isinstance(last, Regression)
    features = []
    for position, weight in enumerate(last.coef_[last.coef_ != 0]):
        features.append(_stored_feature(weight, fills[batch.columns[position]], batch.transforms(position)))
    pipeline = Pipeline(tuple(fitted), tuple(inputs), tuple(funnel), batch.columns, tuple(features), last.intercept_)
    # A step's own cross-validation serves only if no earlier step chose its input by the outcome, or changed its rows.
    if last.folds_ is None or any(step.sees_outcome or isinstance(step, Resampler) for step in fitted[:-1]):
        return pipeline
    inner = [
        InnerFit(last.folds_ == fold, before.columns[weights != 0], before.x @ weights)
        for fold, weights in enumerate(last.fold_coef_)
    ]
    return replace(pipeline, inner=tuple(inner))


def _without_copies(x: Floats, columns: Indices) -> Indices:
    """A filter narrower than a pixel gives one feature under many names, which would all share its weight."""
    sums = np.einsum("ij,i->j", x, np.random.default_rng(0).random(len(x)))
    _, first, original = np.unique(sums[columns], return_index=True, return_inverse=True)
    suspects = np.flatnonzero(first[original] != np.arange(len(columns)))
    equal = (x[:, columns[suspects]] == x[:, columns[first[original[suspects]]]]).all(axis=0)
    return np.delete(columns, suspects[equal])


def _check_stored_form(step: Transformer, before: Batch, after: Batch) -> None:
    """On a few features, so that a step's own ``transform`` cannot train one model while another is stored."""
    agrees = after.x.shape == before.x.shape
    for column in np.linspace(0, len(before.columns) - 1, _FEATURES_CHECKED).astype(int).tolist():
        values = before.x[:, column]
        for transform in step.stored(column):
            values = transform.apply(values)
        agrees = agrees and np.allclose(values, after.x[:, column], atol=1e-6 * np.abs(values).max())
    if not agrees:
        raise InputError(
            f"The step '{step.step}' changes features in a way that a model cannot store",
            "make its 'stored' give the values that its 'transform' gives, or take it out of the recipe.",
        )


def _stored_feature(weight: float, fill: float, transforms: list[Transform]) -> SignatureFeature:
    """The last scaling, and a curve just before it, have keys of their own."""
    scaling, curve = Linear(centre=0, scale=1), None
    if transforms and isinstance(transforms[-1], Linear) and transforms[-1].scale > 0:
        scaling, transforms = transforms[-1], transforms[:-1]
    if transforms and isinstance(transforms[-1], Curve):
        curve, transforms = transforms[-1].points, transforms[:-1]
    return SignatureFeature(
        column="",
        weight=weight,
        centre=scaling.centre,
        scale=scaling.scale,
        curve=curve,
        transforms=tuple(transforms) or None,
        fill=fill,
    )
