"""Repeating a whole procedure on parts of a sample, to see how it does on the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from rectal_radiomics.errors import InputError
from rectal_radiomics.progress import Progress
from rectal_radiomics.training.data.records import Split
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.evaluation.results import Comparator, Predictions, Role
from rectal_radiomics.training.fitting.equation import Equation
from rectal_radiomics.training.fitting.recipe import Validation
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.folds import draw_folds, draw_folds_by_site, usable_folds

_YEARS = (1.0, 3.0, 5.0)

Detail = TypeVar("Detail")
Procedure = Callable[[Training], tuple[Sequence[Equation], Detail]]
"""Learns each compared model from the training rows alone, and says what else it found."""


@dataclass(frozen=True)
class Fit(Generic[Detail]):
    training: Training
    equations: Sequence[Equation]
    detail: Detail

    @cached_property
    def predictions(self) -> list[Predictions]:
        """Each model's, for every row."""
        return [equation.predict(len(self.training.y)) for equation in self.equations]


@dataclass(frozen=True)
class Validated(Generic[Detail]):
    whole: Fit[Detail]
    folds: Indices
    in_folds: list[list[Fit[Detail]]]
    """By repeat and fold."""
    in_split: Fit[Detail] | None

    @property
    def fold_fits(self) -> list[Fit[Detail]]:
        return list(chain.from_iterable(self.in_folds))

    def held_out(self, values: Callable[[Fit[Detail]], Floats]) -> Floats:
        """Repeats by rows: each row's value from the fit that left it out."""
        found = np.empty(self.folds.shape)
        for repeat, fits in enumerate(self.in_folds):
            for fold, fit in enumerate(fits):
                left_out = self.folds[repeat] == fold
                found[repeat, left_out] = values(fit)[left_out]
        return found

    def comparator(self, model: int, name: str, role: Role, columns: Sequence[str] = ()) -> Comparator:
        held_out = Predictions(
            self.held_out(lambda fit: fit.predictions[model].probability),
            self.held_out(lambda fit: fit.predictions[model].cutoff),
        )
        split = None
        if self.in_split:
            split = self.in_split.predictions[model]
        apparent = self.whole.predictions[model]
        return Comparator(name, role, held_out, apparent, split, tuple(columns), at_years=self._at_years(model))

    def _at_years(self, model: int) -> dict[float, Floats]:
        equation, follow_up = self.whole.equations[model], self.whole.training.follow_up
        if equation.hazard is None or follow_up is None:
            return {}

        def survival(years: float) -> Floats:
            return self.held_out(lambda fit: fit.equations[model].survival(len(fit.training.y), years))

        followed = np.nanmax(follow_up.years)
        return {years: survival(years) for years in {*_YEARS, equation.horizon} if years <= followed}


def checked_seed(seed: int) -> int:
    if seed < 0:
        raise InputError(f"The seed cannot be {seed}", "give a whole number from 0 up.")
    return seed


def cross_validate(
    procedure: Procedure[Detail], sample: Sample, plan: Validation, split: Split | None, seed: int, progress: Progress
) -> Validated[Detail]:
    folds = _draw(sample, plan, checked_seed(seed))
    count = int(folds.max()) + 1
    stage = f"Validating {sample.outcome.column}"
    total = 1 + count * plan.repeats + int(split is not None)
    done = 0

    def fit(rows: Flags) -> Fit[Detail]:
        nonlocal done
        training = Training.of(sample, rows)
        fitted = Fit(training, *procedure(training))
        done += 1
        progress(stage, done, total)
        return fitted

    progress(stage, 0, total)
    # The matrices are too small to gain from threads, and sums then come out the same on any number of cores.
    with threadpool_limits(1):
        whole = fit(np.ones(len(sample.rows), dtype=bool))
        in_folds = []
        for repeat in folds:
            in_folds.append([fit(repeat != fold) for fold in range(count)])
        in_split = None
        if split:
            in_split = fit(~split.test)
    return Validated(whole, folds, in_folds, in_split)


def _draw(sample: Sample, plan: Validation, seed: int) -> Indices:
    count = usable_folds(plan.folds, sample.y, sample.groups)
    if sample.sites and sample.sites.several:
        return draw_folds_by_site(sample.strata, sample.groups, sample.sites.index, count, plan.repeats, seed)
    return draw_folds(sample.strata, sample.groups, count, plan.repeats, seed)


def describe_validation(sample: Sample, folds: Indices, repeated: str) -> str:
    times = {1: "", 2: ", repeated twice"}.get(len(folds), f", repeated {len(folds)} times")
    strata = "outcome"
    if sample.sites and sample.sites.several:
        strata = "site and outcome"
    if sample.follow_up:
        repeated += ", like the censoring weights,"
    return (
        f"Performance was estimated by {folds.max() + 1}-fold cross-validation{times}, stratified by {strata}, and "
        f"grouped by patient. In each fold {repeated} were learned again from the training patients alone."
    )
