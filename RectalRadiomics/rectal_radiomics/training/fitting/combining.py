"""Joining a signature and clinical predictors in one equation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.fitting.equation import Equation, fit_equation
from rectal_radiomics.training.fitting.recipe import Combination
from rectal_radiomics.training.fitting.signature import LABEL, FittedSignature
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.statistics.logistic import likelihood_ratio_p

SCORE = NumberTerm(name="", label=LABEL)
"""Stands for the signature until a model file is written."""

CLINICAL_PRIOR, _SIGNATURE_PRIOR = 1.0, 3.0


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
    signature: tuple[FittedSignature, Floats] | None,
    clinical: Sequence[Predictor],
    training: Training,
    rules: Combination,
    strata: Sequence[Stratum] = (),
) -> Equation:
    """``signature`` comes with its score for every row. It is the first predictor, if it earns a place."""
    priors = [CLINICAL_PRIOR] * len(clinical) if rules.shrink_clinical else None
    if signature is not None and signature[0].columns.size:
        fitted, scores = signature
        seen = scores.copy()
        if fitted.held_out_scores is not None:
            seen[training.rows] = fitted.held_out_scores
        all_priors = None if priors is None else [_SIGNATURE_PRIOR, *priors]
        free = fit_equation([Predictor(SCORE, seen), *clinical], training, priors=all_priors)
        if (slope := _trusted_slope(free, fitted)) > 0:
            rest = fit_equation(clinical, training, offset=slope * seen, priors=priors).coefficients
            equation = replace(free, coefficients=np.insert(rest, 1, slope)).with_cutoffs(training, strata)
            return replace(equation, predictors=(Predictor(SCORE, scores), *clinical))
    return fit_equation(clinical, training, priors=priors).with_cutoffs(training, strata)


def _trusted_slope(free: Equation, signature: FittedSignature) -> float:
    slope = float(free.coefficients[1])
    if signature.held_out_scores is not None:
        # The weaker the evidence that the signature works on unseen patients, the less it may move a probability.
        return slope**3 / (slope**2 + free.covariance[1, 1]) if slope > 0 else 0.0
    # On its own training rows a larger slope would only undo the LASSO's shrinkage.
    return min(slope, 1.0) if signature.gives_logits and len(free.predictors) == 1 else slope
