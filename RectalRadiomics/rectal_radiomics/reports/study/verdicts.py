"""The plain answers that open a report."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from rectal_radiomics.reports.study.views import auc_gain, held_out, playing, validation_name
from rectal_radiomics.reports.study.wording import decimal, in_sentence, p_phrase
from rectal_radiomics.training.evaluation.results import Comparator, StudyResult
from rectal_radiomics.training.statistics.calibration import calibration, cox_snell_r2
from rectal_radiomics.training.statistics.discrimination import auc, auc_interval
from rectal_radiomics.training.statistics.sample_size import ASSUMED_SHARE_EXPLAINED, highest_r2, riley_minimum
from rectal_radiomics.wording import counted

FEWEST_TO_VALIDATE = 100
"""Patients with each outcome: the usual rule of thumb for judging or recalibrating a model."""

_TRUSTED_SLOPE = (0.8, 1.25)
_TRUSTED_INTERCEPT = 0.5


@dataclass(frozen=True)
class Finding:
    question: str
    answer: Literal["Yes", "No", "In part", "Not shown", "Not tested"]
    reason: str


def verdict(result: StudyResult) -> list[str]:
    """A line for each question that the run could answer."""
    return [f"{f.question} {f.answer}. {f.reason}" for f in findings(result) if f.answer != "Not tested"]


def findings(result: StudyResult) -> list[Finding]:
    found = [_unless_seen(result, _signal(result)), _size(result)]
    if result.kind == "train":
        found += [_beyond_clinical(result), _beyond_volume(result), _beyond_t2w(result)]
    return [*found, _unless_seen(result, _calibrated(result))]


def _unless_seen(result: StudyResult, finding: Finding) -> Finding:
    if result.seen_before and finding.answer == "Yes":
        return replace(finding, answer="Not shown", reason=f"The model was made on these patients. {finding.reason}")
    return finding


def _signal(result: StudyResult) -> Finding:
    question = "Does the model predict the outcome?"
    area = auc_interval(*held_out(result, result.final))
    figure = f"The {validation_name(result)} AUC is {in_sentence(area)}"
    if not result.model.terms:
        return Finding(question, "No", f"No signal was found, so the model gives everyone one probability. {figure}.")
    if area.low > 0.5:
        return Finding(question, "Yes", f"{figure}, against 0.50 by chance ({p_phrase(area.p)}).")
    if area.high < 0.5 and result.folds is None:
        return Finding(question, "No", f"{figure}, worse than chance. Check which outcome value counts as the event.")
    return Finding(question, "Not shown", f"No signal was found. {figure}, which could be chance.")


def _size(result: StudyResult) -> Finding:
    question = "Is the cohort large enough?"
    patients, events = len(result.outcome), int(result.outcome.sum())
    have = f"It has {counted(patients, 'patient')} ({events:,} with the outcome)."
    refitted = result.kind == "train" or (result.tuning is not None and result.tuning.update == "full refit")
    if not refitted:
        enough = min(events, patients - events) >= FEWEST_TO_VALIDATE
        rule = f"Judging a model's calibration takes about {FEWEST_TO_VALIDATE} patients with each outcome."
        return Finding(question, "Yes" if enough else "No", f"{have} {rule}")
    prevalence = events / patients
    highest = highest_r2(prevalence)
    # At most 0.85 of what is possible, since the criteria have no solution for a near-perfect model.
    seen = min(cox_snell_r2(result.outcome, result.final.held_out.probability), 0.85 * highest)
    r2 = max(seen, ASSUMED_SHARE_EXPLAINED * highest)
    parameters = max(result.settings.parameters, 1)
    needed = riley_minimum(parameters, prevalence, r2)
    rule = f"Riley's criteria, at a Cox-Snell R² of {r2:.2f}, ask for {needed:,} to fit "
    rule += counted(parameters, "coefficient")
    weights = len(result.model.feature_columns) - len(result.model.signatures) if result.kind == "train" else 0
    in_full = riley_minimum(parameters + weights, prevalence, r2)
    if in_full > needed:
        rule += (
            f", or {in_full:,} if each of the signature's {len(result.model.feature_columns)} features counts as one"
        )
    return Finding(
        question, "Yes" if patients >= in_full else "In part" if patients >= needed else "No", f"{have} {rule}."
    )


def _beyond_clinical(result: StudyResult) -> Finding:
    question = "Does radiomics add to clinical data?"
    missing = "No clinical columns were named." if not result.clinical else "The run has no pair of models to compare."
    return _gain(result, question, playing(result, "combined"), playing(result, "clinical"), missing)


def _beyond_volume(result: StudyResult) -> Finding:
    question = "Does radiomics add to tumour volume?"
    new, old = playing(result, "combined"), playing(result, "clinical+volume")
    if not (new and old):
        new, old = playing(result, "signature"), playing(result, "volume")
    return _gain(result, question, new, old, "The table has no tumour volume to compare with.")


def _beyond_t2w(result: StudyResult) -> Finding:
    question = "Do the other sequences add to T2w alone?"
    missing = "This needs features from T2w and from another sequence."
    return _gain(result, question, playing(result, "signature"), playing(result, "t2w"), missing)


def _gain(result: StudyResult, question: str, new: Comparator | None, old: Comparator | None, missing: str) -> Finding:
    if new is None or old is None:
        return Finding(question, "Not tested", missing)
    area, before = auc_interval(*held_out(result, new)), auc(*held_out(result, old))
    gain = auc_gain(result, new, old)
    reason = (
        f"AUC {decimal(area.value)} ({new.name}) against {decimal(before)} ({old.name}): "
        f"a difference of {in_sentence(gain, signed=True)}, {p_phrase(gain.p)}."
    )
    if gain.low > 0 and not area.low > 0.5:
        # Beating a model that fell below 0.5 by bad luck is no gain.
        return Finding(question, "Not shown", f"{reason} The better model is itself no better than chance.")
    if gain.low > 0 and not new.columns:
        return Finding(question, "Not shown", f"{reason} Fitted on everyone, it kept no feature.")
    return Finding(question, "Yes" if gain.low > 0 else "No" if gain.high <= 0 else "Not shown", reason)


def _calibrated(result: StudyResult) -> Finding:
    question = "Can its probabilities be taken at face value?"
    fit = calibration(*held_out(result, result.final))
    slope, intercept = fit.slope, fit.intercept
    if math.isnan(slope.value) or not result.model.terms:
        cause = "The probabilities do not vary, or separate the outcomes completely, so they have no calibration slope."
        return Finding(question, "Not tested", cause)
    reason = (
        f"The calibration slope is {in_sentence(slope)}, ideally 1; "
        f"the intercept is {in_sentence(intercept)}, ideally 0."
    )
    faults = {
        "too extreme": slope.high < 1,
        "too close to the average": slope.low > 1,
        "too high on the whole": intercept.high < 0,
        "too low on the whole": intercept.low > 0,
    }
    if found := [fault for fault, shown in faults.items() if shown]:
        return Finding(question, "No", f"They are {' and '.join(found)}. {reason}")
    # An interval that holds the ideal proves little when it is wide.
    near = _TRUSTED_SLOPE[0] <= slope.value <= _TRUSTED_SLOPE[1] and slope.low > 0.5
    level = intercept.low > -_TRUSTED_INTERCEPT and intercept.high < _TRUSTED_INTERCEPT
    return Finding(question, "Yes" if near and level else "Not shown", reason)
