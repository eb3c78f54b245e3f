"""Figures that R's packages lack, and edge cases, against arithmetic by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.training.statistics.calibration import brier, hosmer_lemeshow, net_benefit
from rectal_radiomics.training.statistics.classification import classification, nri, youden_cutoff
from rectal_radiomics.training.statistics.discrimination import auc, auc_interval
from rectal_radiomics.training.statistics.reliability import icc
from rectal_radiomics.training.statistics.sample_size import riley_criteria, riley_minimum
from rectal_radiomics.training.statistics.survival import concordance, kaplan_meier, log_rank

Y = np.array([1, 1, 1, 0, 0, 0, 0, 0], dtype=bool)
P = np.array([0.9, 0.6, 0.2, 0.7, 0.3, 0.1, 0.1, 0.1])
scored = st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=2, max_size=30).filter(
    lambda rows: len({outcome for outcome, _ in rows}) == 2
)


def test_rileys_worked_example():
    assert riley_criteria(24, 0.174, 0.288) == (623, 662, 221)
    assert riley_minimum(24, 0.174, 0.288) == 662


def test_net_benefit():
    assert net_benefit(Y, P, np.array([0.2, 0.5])) == pytest.approx([(3 - 2 / 4) / 8, (2 - 1) / 8])
    assert net_benefit(Y, np.ones(8), np.array([3 / 8])) == pytest.approx([0])


def test_hosmer_lemeshow():
    # 4 events for 2 expected, and 8 for 8: chi-square is 4 / 1.6, on two degrees of freedom.
    y = np.repeat([1, 0, 1, 0], [4, 6, 8, 2])
    assert hosmer_lemeshow(y, np.repeat([0.2, 0.8], 10)) == pytest.approx(math.exp(-2.5 / 2))


def test_f1_and_reclassification():
    assert classification(Y, P > 0.5).f1 == pytest.approx(2 / 3)
    assert nri(Y, P > 0.15, P > 0.5).value == pytest.approx(1 / 3 - 1 / 5)


def test_a_weight_of_two_counts_as_two_patients_without_narrowing_the_interval():
    weights = np.array([1, 1, 2, 2, 1, 1, 1, 1])
    y, p = np.repeat(Y, weights), np.repeat(P, weights)
    assert brier(Y, P, weights) == pytest.approx(brier(y, p))
    assert net_benefit(Y, P, np.array([0.4]), weights) == pytest.approx(net_benefit(y, p, np.array([0.4])))
    weighted, copied = classification(Y, P > 0.5, weights).ppv, classification(y, p > 0.5).ppv
    assert weighted.value == pytest.approx(copied.value)
    assert weighted.low < copied.low


def test_a_perfect_auc_in_few_patients_is_not_certain():
    assert auc_interval(Y, Y * 1.0).low == pytest.approx(0.025 ** (1 / 3))


def test_what_the_data_do_not_define_is_nan():
    assert math.isnan(auc_interval(np.ones(8), P).value)
    assert math.isnan(classification(Y, P > 1).ppv.value)
    assert math.isnan(log_rank(P, Y, np.zeros(8)))
    assert math.isnan(concordance(P, np.zeros(8), P).value)
    assert kaplan_meier(P, np.zeros(8)).at(np.array([5.0])) == [1]


def test_icc_treats_each_column_on_its_own_patients():
    readings = np.random.default_rng(0).normal(size=(2, 10, 3))
    readings[0, :3, 0], readings[:, :, 1] = np.nan, 0.1
    found = icc(readings)
    assert found[0] == pytest.approx(icc(readings[:, 3:, :1])[0])
    assert math.isnan(found[1])
    assert found[2] == pytest.approx(icc(readings[:, :, 2:] * 1e9 + 1e12)[0])


@given(scored)
def test_the_auc_counts_pairs(rows):
    y, scores = map(np.array, zip(*rows, strict=True))
    assert auc(y, scores) == pytest.approx(np.mean(1 + np.sign(scores[y, None] - scores[~y])) / 2)


@given(scored)
def test_no_division_of_the_patients_beats_youdens(rows):
    y, scores = map(np.array, zip(*rows, strict=True))

    def index(cutoff):
        return np.mean(scores[y] >= cutoff) - np.mean(scores[~y] >= cutoff)

    assert index(youden_cutoff(y, scores)) == pytest.approx(max(map(index, np.unique(scores)[1:]), default=0))


def test_everyone_is_alive_before_time_nil():
    curve = kaplan_meier(np.array([0.0, 1.0, 2.0, 3.0]), np.array([1, 0, 1, 1]))
    assert curve.at(np.array([-1e-9, 0, 1.5, 2, 9])) == pytest.approx([1, 3 / 4, 3 / 4, 3 / 8, 0])
