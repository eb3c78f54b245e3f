"""A study's answers to the questions that matter, as data. ``judging`` makes them, and ``reports`` words them."""

from dataclasses import dataclass
from typing import Literal

from rectal_radiomics.training.statistics.estimate import UNDEFINED, Estimate

Answer = Literal["Yes", "No", "In part", "Not shown", "Not tested"]
"""Not shown: the data leave the question open. Not tested: the table lacks what the question needs."""

FEWEST_TO_VALIDATE = 100
"""Patients with each outcome: the usual rule of thumb for judging or recalibrating a model."""


@dataclass(frozen=True, kw_only=True)
class Predicts:
    """Does the model predict the outcome?

    Attributes:
        auc: On patients whom the model had not seen.
        has_terms: False where no predictor was kept.
        within_sites: Whether patients were compared only within a site.
        auc_to_show: Where the answer is open, the true AUC for which ``more_patients`` is reckoned.
        more_patients: How many more would show that AUC; 0 if this cohort was already large enough to.
    """

    question: Literal["predicts"] = "predicts"
    answer: Answer
    auc: Estimate
    cross_validated: bool
    has_terms: bool
    within_sites: bool
    auc_to_show: float | None = None
    more_patients: int | None = None


@dataclass(frozen=True, kw_only=True)
class LargeEnough:
    """Is the cohort large enough?

    Attributes:
        needed: Riley's minimum for ``parameters`` coefficients at a Cox-Snell ``r2``; None where nothing was refitted.
        needed_in_full: The same, with each of the signature's ``features`` counted as a coefficient.
    """

    question: Literal["large_enough"] = "large_enough"
    answer: Answer
    patients: int
    events: int
    needed: int | None = None
    needed_in_full: int = 0
    parameters: int = 0
    features: int = 0
    r2: float = 0.0


GainQuestion = Literal["adds_to_clinical", "adds_to_volume", "adds_to_t2w"]
GainCaveat = Literal["", "no better than chance", "no feature kept", "same ranking"]


@dataclass(frozen=True, kw_only=True)
class Adds:
    """Does a model do better than its simpler rival?

    Attributes:
        gain: In AUC, over the rival or over chance, whichever is higher.
        caveat: Why the gain, whatever its interval, answers nothing.
    """

    question: GainQuestion
    answer: Answer
    model: str = ""
    rival: str = ""
    auc: Estimate = UNDEFINED
    rival_auc: Estimate = UNDEFINED
    gain: Estimate = UNDEFINED
    caveat: GainCaveat = ""


@dataclass(frozen=True, kw_only=True)
class HoldsElsewhere:
    """Does it hold on a scanner it has not seen?

    Attributes:
        sites: How many were each scored by a fit that had seen none of their patients.
        auc: Within those sites.
        adapted_auc: The same after harmonising each from its features alone, without outcomes.
        auc_at_home: The cross-validated AUC, at sites that the model had seen.
        in_turn: The sites were held out one by one in training, and are not those of an external cohort.
        biased_sites: Those whose patients' mean probability is far from their share of the outcome.
        unjudged_sites: In a validation, those with too few patients to show that the probabilities are right there.
        untested_sites: Those that could not be held out, as too few patients of an outcome would have been left.
        heterogeneity_p: For the sites having one true AUC.
    """

    question: Literal["holds_elsewhere"] = "holds_elsewhere"
    answer: Answer
    sites: int = 0
    auc: Estimate = UNDEFINED
    adapted_auc: Estimate | None = None
    auc_at_home: float | None = None
    in_turn: bool = False
    biased_sites: tuple[str, ...] = ()
    unjudged_sites: tuple[str, ...] = ()
    untested_sites: tuple[str, ...] = ()
    heterogeneity_p: float | None = None


CalibrationFault = Literal["too extreme", "too close to the average", "too high on the whole", "too low on the whole"]


@dataclass(frozen=True, kw_only=True)
class Calibrated:
    """Can its probabilities be taken at face value?"""

    question: Literal["calibrated"] = "calibrated"
    answer: Answer
    slope: Estimate
    intercept: Estimate
    faults: tuple[CalibrationFault, ...] = ()


Verdict = Predicts | LargeEnough | Adds | HoldsElsewhere | Calibrated
