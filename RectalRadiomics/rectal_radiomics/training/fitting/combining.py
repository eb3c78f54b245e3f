"""Joining a signature and clinical predictors in one equation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.models.transforms import SiteNames
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.fitting.equation import Equation, SiteOffsets, fit_equation
from rectal_radiomics.training.fitting.recipe import Combination
from rectal_radiomics.training.fitting.signature import LABEL
from rectal_radiomics.training.fitting.site_offsets import fit_site_offsets
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.logistic import likelihood_ratio_p

SCORE = NumberTerm(name="", label=LABEL)
"""Stands for the signature until a model file is written."""

CLINICAL_PRIOR, _SIGNATURE_PRIOR = 1.0, 3.0


@dataclass(frozen=True)
class Score:
    """A signature's score for every row."""

    values: Floats
    held_out: Floats | None = None
    """The same, but for each training row from a signature built without it."""
    gives_logits: bool = False
    hopeful: bool = False
    """The held-out scores are from the folds that also tuned the signature, so their slope is a little too steep."""

    @property
    def seen(self) -> Floats:
        """What the equation is fitted on."""
        if self.held_out is None:
            return self.values
        return self.held_out


@dataclass(frozen=True)
class Combined:
    equation: Equation
    fitted_linear: Floats
    """The linear predictor from the scores that the equation was fitted on."""


def screen(clinical: Sequence[Predictor], training: Training, p: float | None, keep: set[str]) -> list[Predictor]:
    """The predictors whose likelihood-ratio test passes on their own, and those that must stay."""
    if p is None or not clinical:
        return list(clinical)
    empty = fit_equation([], training).log_likelihood

    def passes(predictor: Predictor) -> bool:
        alone = fit_equation([predictor], training)
        return likelihood_ratio_p(alone.log_likelihood, empty, alone.parameters - 1) < p

    return [predictor for predictor in clinical if predictor.term.name in keep or passes(predictor)]


def combine(
    score: Score | None,
    clinical: Sequence[Predictor],
    training: Training,
    rules: Combination,
    strata: Sequence[Stratum] = (),
    sites: SiteNames | None = None,
) -> Combined:
    """The score is the first predictor, if it earns a place. With ``sites``, each may get an offset."""
    predictors, priors = list(clinical), [np.inf] * len(clinical)
    if rules.shrink_clinical:
        priors = [CLINICAL_PRIOR] * len(clinical)
    if score is not None:
        predictors.insert(0, Predictor(SCORE, score.seen))
        priors.insert(0, _signature_prior(rules))
    offsets = SiteOffsets()
    if sites is not None:
        offsets = fit_site_offsets(predictors, priors, training, sites)

    equation = fit_equation(predictors, training, offset=offsets.of_rows, priors=priors)
    if score is not None:
        slope = _trusted_slope(equation, score)
        if slope <= 0:
            return combine(None, clinical, training, rules, strata, sites)
        rest = fit_equation(clinical, training, offset=offsets.of_rows + slope * score.seen, priors=priors[1:])
        equation = _with_slope(equation, slope, rest)

    equation = replace(equation, sites=offsets).with_cutoffs(training, strata)
    fitted_linear = equation.linear_predictor(len(training.y))
    if score is not None:
        equation = replace(equation, predictors=(Predictor(SCORE, score.values), *clinical))
    return Combined(equation, fitted_linear)


def _signature_prior(rules: Combination) -> float:
    if rules.shrink_clinical:
        return _SIGNATURE_PRIOR
    return np.inf


def _trusted_slope(free: Equation, score: Score) -> float:
    slope = float(free.coefficients[1])
    if slope > 0 and score.hopeful:
        # The weaker the evidence, the more of it is luck. Nested folds are cautious as it is, having fewer patients.
        return slope**3 / (slope**2 + free.covariance[1, 1])
    if score.gives_logits and len(free.predictors) == 1:
        # On its own training rows a larger slope would only undo the LASSO's shrinkage.
        return min(slope, 1.0)
    return slope


def _with_slope(free: Equation, slope: float, rest: Equation) -> Equation:
    """``rest`` was fitted with the slope held, which does not make it certain, so ``free`` gives the covariance."""
    equation = replace(free, coefficients=np.insert(rest.coefficients, 1, slope))
    if free.hazard and rest.hazard:
        return replace(equation, hazard=replace(free.hazard, cumulative=rest.hazard.cumulative))
    return equation
