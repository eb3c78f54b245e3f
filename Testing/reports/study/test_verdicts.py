from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from rectal_radiomics.reports.study.verdicts import worded
from rectal_radiomics.training.evaluation.cutoffs import Target, with_target_cutoff
from rectal_radiomics.training.evaluation.judging import judge
from rectal_radiomics.training.evaluation.scored import Scored
from support.study_results import study_result


def verdict(result):
    return [str(worded(each)) for each in judge(result)]


def answer(result, word):
    (found,) = (each for each in map(worded, judge(result)) if word in each.question)
    return found.answer


@pytest.mark.parametrize(
    ("word", "strengths", "expected"),
    [
        ("predict", {"signature": 1.5}, "Yes"),
        ("predict", {"signature": 0.01}, "Not shown"),
        ("clinical", {"combined": 2, "clinical": 0.3}, "Yes"),
        ("clinical", {"combined": 1, "clinical": 1}, "Not shown"),
        ("clinical", {"combined": 0.3, "clinical": 2}, "No"),
        ("clinical", {"combined": 0.01, "clinical": -1}, "Not shown"),
        ("clinical", {"signature": 2}, "Not tested"),
        ("volume", {"signature": 2, "volume": 0.3}, "Yes"),
        ("volume", {"combined": 2, "signature": 2, "volume": 0.3, "clinical+volume": 2}, "Not shown"),
        # Strong clinical data must not be credited to the other sequences.
        ("T2w", {"combined": 2.5, "signature": 0.8, "t2w": 0.8}, "Not shown"),
        ("T2w", {"signature": 2, "t2w": 0.3}, "Yes"),
    ],
)
def test_answers(word, strengths, expected):
    assert answer(study_result(strengths), word) == expected


def test_the_size_of_a_cohort():
    many_features = tuple(f"f{number}" for number in range(100))
    assert answer(study_result({"signature": 1}, patients=200), "large") == "No"
    assert answer(study_result({"signature": 1}, patients=600), "large") == "Yes"
    assert answer(study_result({"signature": 1}, patients=600, columns=many_features), "large") == "In part"
    for patients, expected in ((297, "No"), (300, "Yes")):  # 99 and 100 events
        assert answer(replace(study_result({"stored": 1}, patients=patients), kind="validate"), "large") == expected


@pytest.mark.parametrize(
    ("slope", "shift", "words"),
    [(1, 0, "value? Yes."), (3, 0, "too extreme"), (0.3, 0, "too close"), (1, 1, "too high"), (1, -1, "too low")],
)
def test_miscalibration_is_named(slope, shift, words):
    result = study_result({"signature": 1.5}, patients=900)
    bent = replace(result.final.held_out, probability=expit(shift + slope * logit(result.final.held_out.probability)))
    assert words in verdict(replace(result, comparators=(replace(result.final, held_out=bent),)))[-1]


def test_a_stored_model_that_ranks_backwards_questions_the_outcome():
    result = study_result({"stored": -1.5})
    result = replace(result, kind="validate", folds=None)
    assert "which outcome value counts as the event" in verdict(result)[0]


def test_a_target_cutoff_also_makes_the_risk_groups():
    result = with_target_cutoff(study_result({"signature": 1.5}), Target("sensitivity", 0.95))
    assert result.survival.held_out.cutoff == pytest.approx(result.final.held_out.cutoff)
    assert result.survival.held_out.cutoff.max() < 0.25


def test_a_rival_below_chance_counts_as_chance():
    result = study_result({"combined": 0.8, "clinical": -1})
    (adds,) = (each for each in judge(result) if each.question == "adds_to_clinical")
    assert adds.rival_auc.value < 0.3
    assert adds.gain.value == pytest.approx(adds.auc.value - 0.5)


def test_two_models_that_rank_alike_leave_the_question_open():
    result = study_result({"combined": 1.5, "clinical": 1})
    same = replace(result.comparators[1], held_out=result.final.held_out)
    assert answer(replace(result, comparators=(result.final, same)), "clinical") == "Not shown"


def test_a_comparators_bad_luck_does_not_narrow_the_interval_of_a_gain():
    random = np.random.default_rng(0)
    y, no_cutoff, weights = np.arange(60) < 20, np.full(60, np.nan), np.ones(60)
    model, unlucky = (Scored(y, effect * y + random.normal(size=60), no_cutoff, weights) for effect in (2, -0.4))
    gain, paired = model.gain_over(unlucky), model.auc_difference(unlucky)
    assert gain.value == pytest.approx(model.auc.value - 0.5)
    assert gain.value - gain.low == pytest.approx(paired.value - paired.low)
