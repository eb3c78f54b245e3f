"""The verdicts in words."""

import math
from dataclasses import dataclass

from rectal_radiomics.reports.study.wording import decimal, in_sentence, p_phrase
from rectal_radiomics.training.evaluation.verdicts import (
    FEWEST_TO_VALIDATE,
    Adds,
    Answer,
    Calibrated,
    HoldsElsewhere,
    LargeEnough,
    Predicts,
    Verdict,
)
from rectal_radiomics.wording import counted, listed

UNPROVEN = (
    "The model is unproven: its validation did not beat chance. It can be validated and tuned, and gives a patient "
    "no probability unless that is asked for by name."
)

_QUESTIONS = {
    "predicts": "Does the model predict the outcome?",
    "large_enough": "Is the cohort large enough?",
    "adds_to_clinical": "Does radiomics add to clinical data?",
    "adds_to_volume": "Does radiomics add to tumour volume?",
    "adds_to_t2w": "Do the other sequences add to T2w alone?",
    "holds_elsewhere": "Does it hold on a scanner it has not seen?",
    "calibrated": "Can its probabilities be taken at face value?",
}
_LACKING = {
    "adds_to_clinical": "This needs both features and clinical columns.",
    "adds_to_volume": "This needs both features and the tumour's volume.",
    "adds_to_t2w": "This needs features from T2w and from another sequence.",
    "holds_elsewhere": "This needs patients from two or more scanners or centres.",
    "calibrated": "The probabilities do not vary, or separate the outcomes completely, so they have no slope.",
}
_CAVEATS = {
    "": "",
    "no better than chance": " The better model is itself no better than chance.",
    "no feature kept": " Fitted on everyone, it kept no feature.",
}


@dataclass(frozen=True)
class Worded:
    question: str
    answer: Answer
    reason: str

    def __str__(self) -> str:
        return f"{self.question} {self.answer}. {self.reason}"


def worded(verdict: Verdict) -> Worded:
    return Worded(_QUESTIONS[verdict.question], verdict.answer, _reason(verdict))


def _reason(verdict: Verdict) -> str:
    if verdict.answer == "Not tested":
        return _LACKING[verdict.question]
    match verdict:
        case Predicts():
            return _predicts(verdict)
        case LargeEnough():
            return _large_enough(verdict)
        case Adds():
            return _adds(verdict)
        case HoldsElsewhere():
            return _holds_elsewhere(verdict)
        case Calibrated():
            return _calibrated(verdict)


def _predicts(verdict: Predicts) -> str:
    if math.isnan(verdict.auc.value):
        return "No site has patients with each outcome, so the outcome cannot be told apart from the site."
    name = "validation AUC"
    if verdict.cross_validated:
        name = "cross-validated AUC"
    if verdict.within_sites:
        name += " within sites"
    figure = f"The {name} is {in_sentence(verdict.auc)}"
    if verdict.answer == "Yes":
        return f"{figure}, against 0.50 by chance ({p_phrase(verdict.auc.p)})."
    if verdict.answer == "No":
        return f"{figure}, worse than chance. Check which outcome value counts as the event."
    if verdict.has_terms:
        return f"{figure}, which could be chance. {_to_settle(verdict)}"
    return f"No signal was found, and no predictor was kept. {figure}. {_to_settle(verdict)}"


def _to_settle(verdict: Predicts) -> str:
    area = f"a true AUC of {verdict.auc_to_show:.2f}"
    if not verdict.more_patients:
        return f"This cohort was large enough to show {area}, so more patients are unlikely to help."
    rounded = 10 * math.ceil(verdict.more_patients / 10)
    return f"About {rounded:,} more patients would settle it: they would show {area} four times in five."


def _large_enough(verdict: LargeEnough) -> str:
    have = f"It has {counted(verdict.patients, 'patient')} ({verdict.events:,} with the outcome)."
    if verdict.needed is None:
        return f"{have} Judging a model's calibration takes about {FEWEST_TO_VALIDATE} patients with each outcome."
    rule = f"Riley's criteria, at a Cox-Snell R² of {verdict.r2:.2f}, ask for {verdict.needed:,} to fit "
    rule += counted(verdict.parameters, "coefficient")
    if verdict.needed_in_full > verdict.needed:
        rule += f", or {verdict.needed_in_full:,} if each of the signature's {verdict.features} features counts as one"
    return f"{have} {rule}."


def _adds(verdict: Adds) -> str:
    if verdict.caveat == "same ranking":
        return f"{verdict.model} and {verdict.rival} rank patients alike, so no test could be made."
    rival = verdict.rival
    if verdict.rival_auc.value < 0.5:
        rival += ", counted as 0.50"
    return (
        f"AUC {decimal(verdict.auc.value)} ({verdict.model}) against {decimal(verdict.rival_auc.value)} ({rival}): "
        f"a difference of {in_sentence(verdict.gain, signed=True)}, {p_phrase(verdict.gain.p)}."
        f"{_CAVEATS[verdict.caveat]}"
    )


def _holds_elsewhere(verdict: HoldsElsewhere) -> str:
    if math.isnan(verdict.auc.value):
        return "No site that could be held out has patients with each outcome."
    sites, area = counted(verdict.sites, "site"), in_sentence(verdict.auc)
    reason = f"At {sites} new to the model, the AUC is {area}"
    if verdict.in_turn:
        reason = f"With {sites} held out in turn, the AUC is {area}"
    if verdict.auc_at_home is not None:
        reason += f", against {decimal(verdict.auc_at_home)} at sites that it had seen"
    reason += "."
    if verdict.adapted_auc:
        reason += f" Adapted to each site without its outcomes, it is {in_sentence(verdict.adapted_auc)}."
    if verdict.biased_sites:
        reason += f" As it is, its probabilities are too high or too low at {listed(verdict.biased_sites)}."
    if verdict.untested_sites:
        reason += f" Without {listed(verdict.untested_sites)}, too few patients were left to train on."
    if verdict.unjudged_sites:
        reason += f" Too few patients are from {listed(verdict.unjudged_sites)} to judge its probabilities there."
    if verdict.heterogeneity_p is not None and verdict.heterogeneity_p < 0.05:
        reason += f" The AUC differs between the sites ({p_phrase(verdict.heterogeneity_p)})."
    return reason


def _calibrated(verdict: Calibrated) -> str:
    sentences = []
    if verdict.faults:
        sentences.append(f"They are {listed(verdict.faults)}.")
    sentences.append(
        f"The calibration slope is {in_sentence(verdict.slope)}, ideally 1; "
        f"the intercept is {in_sentence(verdict.intercept)}, ideally 0."
    )
    return " ".join(sentences)
