"""The rules by which a study's figures become its verdicts, and its model's status."""

import math
from dataclasses import replace

from rectal_radiomics.training.evaluation.results import Comparator, StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.site_results import holds_elsewhere
from rectal_radiomics.training.evaluation.verdicts import (
    FEWEST_TO_VALIDATE,
    Adds,
    Answer,
    Calibrated,
    CalibrationFault,
    GainQuestion,
    LargeEnough,
    Predicts,
    Verdict,
)
from rectal_radiomics.training.statistics.calibration import cox_snell_r2
from rectal_radiomics.training.statistics.discrimination import CHANCE, binormal_variance
from rectal_radiomics.training.statistics.estimate import Z_95
from rectal_radiomics.training.statistics.repeats import refitting_factor
from rectal_radiomics.training.statistics.sample_size import (
    ASSUMED_SHARE_EXPLAINED,
    highest_r2,
    patients_to_beat_chance,
    riley_minimum,
)

_LEAST_USEFUL_AUC = 0.6
_TRUSTED_SLOPE = (0.8, 1.25)
_TRUSTED_INTERCEPT = 0.5


def judge(result: StudyResult) -> tuple[Verdict, ...]:
    verdicts: list[Verdict] = [predicts(result), _large_enough(result)]
    if result.kind == "train":
        combined, signature = result.comparator("combined"), result.comparator("signature")
        verdicts.append(_adds(result, "adds_to_clinical", combined, result.comparator("clinical")))
        if combined and result.comparator("clinical+volume"):
            verdicts.append(_adds(result, "adds_to_volume", combined, result.comparator("clinical+volume")))
        else:
            verdicts.append(_adds(result, "adds_to_volume", signature, result.comparator("volume")))
        verdicts.append(_adds(result, "adds_to_t2w", signature, result.comparator("t2w")))
    if result.kind == "train" or (result.sites and result.sites.unseen):
        verdicts.append(holds_elsewhere(result))
    return (*verdicts, _calibrated(result))


def predicts(result: StudyResult) -> Predicts:
    scored = result.held_out(result.final)
    verdict = Predicts(
        answer="Not shown",
        auc=scored.auc,
        cross_validated=result.folds is not None,
        has_terms=bool(result.model.terms),
        within_sites=scored.sites is not None,
    )
    if math.isnan(scored.auc.value):
        return verdict
    if verdict.has_terms and scored.auc.low > CHANCE:
        return replace(verdict, answer="Yes")
    if verdict.has_terms and scored.auc.high < CHANCE and not verdict.cross_validated:
        return replace(verdict, answer="No")
    auc_to_show = min(max(scored.auc.value, _LEAST_USEFUL_AUC), 0.9)
    needed = patients_to_beat_chance(scored.patients, _standard_error(scored, auc_to_show), auc_to_show)
    return replace(verdict, auc_to_show=auc_to_show, more_patients=max(needed - scored.patients, 0))


def _standard_error(scored: Scored, true_auc: float) -> float:
    """At least that of a model with this AUC, since one that mostly ties has hardly any error of its own."""
    expected = binormal_variance(true_auc, scored.events, scored.patients - scored.events)
    seen = (scored.auc.value - scored.auc.low) / Z_95
    return max(math.sqrt(expected * refitting_factor(scored.folds, many_features=scored.many_features)), seen)


def _large_enough(result: StudyResult) -> LargeEnough:
    patients, events = len(result.outcome), int(result.outcome.sum())
    verdict = LargeEnough(answer="No", patients=patients, events=events)
    refitted = result.kind == "train" or (result.tuning is not None and result.tuning.update == "full refit")
    if not refitted:
        if min(events, patients - events) >= FEWEST_TO_VALIDATE:
            return replace(verdict, answer="Yes")
        return verdict

    prevalence = events / patients
    highest = highest_r2(prevalence)
    # At most 0.85 of what is possible, since the criteria have no solution for a near-perfect model.
    seen = min(cox_snell_r2(result.outcome, result.final.held_out.probability), 0.85 * highest)
    r2 = max(seen, ASSUMED_SHARE_EXPLAINED * highest)
    parameters, features = max(result.settings.parameters, 1), len(result.model.feature_columns)
    needed = needed_in_full = riley_minimum(parameters, prevalence, r2)
    if result.learned_signature:
        needed_in_full = riley_minimum(parameters + features - len(result.model.signatures), prevalence, r2)
    answer: Answer = "No"
    if patients >= needed_in_full:
        answer = "Yes"
    elif patients >= needed:
        answer = "In part"
    return replace(
        verdict,
        answer=answer,
        needed=needed,
        needed_in_full=needed_in_full,
        parameters=parameters,
        features=features,
        r2=r2,
    )


def _adds(result: StudyResult, question: GainQuestion, model: Comparator | None, rival: Comparator | None) -> Adds:
    if model is None or rival is None:
        return Adds(question=question, answer="Not tested")
    new, old = result.held_out(model), result.held_out(rival)
    gain = new.gain_over(old)
    verdict = Adds(
        question=question,
        answer="Not shown",
        model=model.name,
        rival=rival.name,
        auc=new.auc,
        rival_auc=old.auc,
        gain=gain,
    )
    if gain.low == gain.high == 0:
        return replace(verdict, caveat="same ranking")
    if gain.low > 0 and not new.auc.low > CHANCE:
        return replace(verdict, caveat="no better than chance")
    if gain.low > 0 and not model.columns:
        return replace(verdict, caveat="no feature kept")
    if gain.low > 0:
        return replace(verdict, answer="Yes")
    if gain.high < 0 and old.auc.low > CHANCE:
        return replace(verdict, answer="No")
    return verdict


def _calibrated(result: StudyResult) -> Calibrated:
    fit = result.held_out(result.final).calibration
    slope, intercept = fit.slope, fit.intercept
    verdict = Calibrated(answer="Not shown", slope=slope, intercept=intercept)
    if math.isnan(slope.value) or not result.model.terms:
        return replace(verdict, answer="Not tested")
    shown: dict[CalibrationFault, bool] = {
        "too extreme": slope.high < 1,
        "too close to the average": slope.low > 1,
        "too high on the whole": intercept.high < 0,
        "too low on the whole": intercept.low > 0,
    }
    faults = tuple(fault for fault in shown if shown[fault])
    if faults:
        return replace(verdict, answer="No", faults=faults)
    # An interval that holds the ideal proves little when it is wide.
    near = _TRUSTED_SLOPE[0] <= slope.value <= _TRUSTED_SLOPE[1] and slope.low > 0.5
    level = intercept.low > -_TRUSTED_INTERCEPT and intercept.high < _TRUSTED_INTERCEPT
    if near and level:
        return replace(verdict, answer="Yes")
    return verdict
