"""Outcomes, follow-up, clinical columns and splits, as clinicians type them."""

import numpy as np
import pandas as pd
import pytest

from rectal_radiomics import InputError
from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.training.data.candidates import blank_codes, choose_features, without_restatements
from rectal_radiomics.training.data.clinical import code_column
from rectal_radiomics.training.data.copies import same_people
from rectal_radiomics.training.data.follow_up import FollowUp, read_follow_up, read_times
from rectal_radiomics.training.data.outcome import read_outcome
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.splits import column_split
from support.study_tables import clinic, saved
from support.typed_tables import offered, typed

NAN = np.nan


def outcome_of(column, texts, answers="", **options):
    return read_outcome(typed(answers, **{column: texts}), column, **options)


@pytest.mark.parametrize(
    ("column", "texts", "options", "expected", "title"),
    [
        ("pcr", "Yes|no|Y|0|1.0|n/a", {}, [1, 0, 1, 0, 1, NAN], "pathological complete response"),
        ("pcr", "pCR|non-pCR|No pCR|PCR", {}, [1, 0, 0, 1], "pathological complete response"),
        ("pcr", "residual|no residual", {}, [1, 0], "pcr = residual"),
        ("pcr", "yes|no", {"event": ["0"]}, [0, 1], "pcr = no"),
        ("LNM", "LNM+|LNM−", {}, [1, 0], "node metastasis"),
        ("ypN", "ypN0|ypN1b|N2|ypNx", {}, [0, 1, 1, NAN], "node metastasis"),
        ("risk_group", "1|2|2.0", {"event": ["2"]}, [0, 1, 1], "risk group = 2"),
        ("TRG", "TRG0|1|TRG 2|3", {"event": ["0", "TRG1"]}, [1, 1, 0, 0], "TRG = TRG0 or TRG1"),
        ("pcr", "yes|no|-|pending|Not collected", {}, [1, 0, NAN, NAN, NAN], "pathological complete response"),
        ("pcr", "1|0|9", {}, [1, 0, NAN], "pathological complete response"),
        ("response", "complete|partial|none", {"event": ["complete"]}, [1, 0, 0], "response = complete"),
        ("vital", "Alive|Dead", {"timed": True}, [0, 1], "vital = Dead"),
        ("deadstatus.event", "0|1", {"timed": True}, [0, 1], "deadstatus.event"),
    ],
)
def test_outcomes_are_read(column, texts, options, expected, title):
    outcome = outcome_of(column, texts, **options)
    np.testing.assert_array_equal(outcome.values, expected)
    assert outcome.title == title


@pytest.mark.parametrize(
    ("column", "texts", "options", "message"),
    [
        ("group", "1|2", {}, "--event"),
        ("response", "good|poor", {}, "--event"),
        ("pcr", "yes|no|yse", {"event": ["yes"]}, "yse"),
        ("pcr", "0|0|", {}, "only the value '0'"),
        ("pcr", "0|1", {"event": ["2"]}, "No patient has '2'"),
        ("vital_status", "0|1", {"timed": True}, "which means death"),
        ("os", "0|1", {"timed": True}, "which means death"),
        ("alive", "0|1", {"timed": True, "event": ["1"]}, "those who died"),
        ("vital", "alive|dead", {"timed": True, "event": ["Alive"]}, "those who died"),
    ],
)
def test_doubtful_outcomes_are_refused(column, texts, options, message):
    with pytest.raises(InputError, match=message):
        outcome_of(column, texts, **options)


@pytest.mark.parametrize(
    ("texts", "event", "line", "expected"),
    [
        ("x||x", "x", '"pcr".empty = "no"', [1, 0, 1]),
        ("complete|residual|awaiting surgery", "complete", '"pcr".levels."awaiting surgery" = "unknown"', [1, 0, NAN]),
        ("1|0|2", "1", '"pcr".levels."2" = "unknown"', [1, 0, NAN]),
        ("yes|no|yse", "yes", '"pcr".levels."yse" = "yes"', [1, 0, 1]),
    ],
)
def test_a_value_that_may_be_no_result_is_asked_about(texts, event, line, expected):
    assert line in offered(outcome_of, "pcr", texts, event=[event])
    np.testing.assert_array_equal(outcome_of("pcr", texts, line, event=[event]).values, expected)


def test_the_censored_are_not_survivors_and_weights_give_the_kaplan_meier_estimate():
    follow_up = FollowUp(np.array([0, 2, 2, 3, 4, 5, 6.0]), np.array([1, 0, 1, 0, 1, 0, 1], dtype=bool), horizon=5)
    np.testing.assert_array_equal(follow_up.alive, [0, NAN, 0, NAN, 0, 1, 1])
    survival = np.average(np.nan_to_num(follow_up.alive), weights=follow_up.weights)
    assert survival == pytest.approx(6 / 7 * 5 / 6 * 2 / 3)


@pytest.mark.parametrize(
    ("name", "longest", "years"), [("fu_months", 72, 6), ("time", 2190, 6), ("time", 520, None), ("os_5year", 60, None)]
)
def test_the_unit_of_time_is_read_or_asked_for(name, longest, years):
    sheet = typed(**{name: [1, longest]})
    if years:
        assert (
            read_follow_up(read_times(sheet, name, None), outcome_of("death", "1|0", timed=True), 5).years[1] == years
        )
    else:
        assert f'"{name}".unit = "weeks"' in offered(read_times, sheet, name, None)


def test_a_time_for_the_dead_alone_is_refused():
    times = read_times(typed(os_days=[400, 2900, None] * 6), "os_days", None)
    with pytest.raises(InputError, match="empty for 6 of 6 patients without the event"):
        read_follow_up(times, outcome_of("death", [1, 1, 0] * 6, timed=True), 5)


def coded(name, texts):
    column = read_column(typed(**{name: texts}), name)
    term = code_column(column)
    return term, term and Predictor.of_column(term, column).values


def test_stages_are_read_in_any_spelling_and_a_rare_one_joins_its_neighbour():
    term, values = coded("cT", ["T1", *["2"] * 5, "3", "T3", "cT3", "ymrT3b", "t3", "Tx"])
    assert [level.name for level in term.levels] == ["T1-2", "T3"]
    np.testing.assert_array_equal(values, [0] * 6 + [1] * 5 + [NAN])


def test_nodes_that_were_not_counted_make_the_stage_negative_or_positive():
    assert coded("cN", ["N0", "cN1", "2", "cN+", "0"])[1].tolist() == [0, 1, 1, 1, 0]


def test_categories_skewed_numbers_and_codes_for_unknown():
    assert coded("sex", ["M", "female", "male", "F"])[1].tolist() == [1, 0, 1, 0]
    assert coded("stage", ["IV", "IIIb", "I", "IIIa", "IV", "II"])[1].tolist() == [4, 3, 0, 2, 4, 1]
    assert coded("cea", ["1", "2,5", "3", "2", "4", "1", "250"])[0].transform == "log1p"
    np.testing.assert_array_equal(coded("bmi", ["21", "30", "-99", "25"])[1], [21, 30, NAN, 25])
    assert coded("bmi", ["21", "30", "-99", "25"])[0].missing == (-99,)
    assert coded("centre", ["A", "a ", ""])[0] is None


def test_a_wildcard_takes_measurements_only(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(40, 4)), columns=["f1", "f2", "OS (months)", "DFStime"])
    frame = frame.assign(ID=random.permutation(40), y=[0, 1] * 20, y2=[0.5, 1.5] * 20, grade=[0, 1, 2, 3] * 10)
    table = read_feature_table(saved(frame.assign(number=range(40), remark=list("abcdefgh") * 5), tmp_path))
    assert choose_features(table, ["*"], ["y"]).columns == ["f1", "f2"]
    assert choose_features(table, ["f*", "grade"], ["y"]).columns == ["f1", "f2", "grade"]
    with pytest.raises(InputError, match="matches 'y'"):
        choose_features(table, ["y"], ["y"])


def test_a_wildcard_takes_nothing_that_restates_the_outcome():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    rest = np.where(y == 1, 0, random.integers(5, 96, 60))
    rest[:3] = [0, 40, 0]
    x = np.column_stack([random.normal(y, 0.7), rest, np.where(y, NAN, random.normal(size=60)), y + random.random(60)])
    assert without_restatements(list("abcd"), x, y, ["*"]).columns == ["a"]
    assert without_restatements(list("abcd"), x, y, ["*", "d"]).columns == ["a", "d"]


@pytest.mark.parametrize(("features", "scatter"), [(4, 0), (100, 0.05)])
def test_the_same_person_is_found_by_content(features, scatter):
    random = np.random.default_rng(0)
    x = random.normal(size=(80, features))
    x[70:] = 0  # vanished tumours
    x[5] = x[9] + random.normal(0, scatter, features)
    assert same_people([f"P{row}" for row in range(80)], x.round(4)) == [["P5", "P9"]]


def test_a_code_among_features_is_a_gap():
    x = np.array([[1.5, 990], [2.5, 999], [-999, 870], [0.5, 640]])
    assert blank_codes(x, ["a", "b"]) == ["Taken for codes that mean unknown: -999 in a."]
    assert np.isnan(x).sum() == np.isnan(x[2, 0]) == 1


def test_features_with_marked_thousands_are_read_or_asked_about():
    table = read_feature_table(
        pd.DataFrame({"a": ["0,5", "1,25", "3,5"], "b": ["850", "1.234", "620"], "c": ["2.125", "1.234", "7"]})
    )
    assert table.numbers(["a", "b"]).T.tolist() == [[0.5, 1.25, 3.5], [850, 1234, 620]]
    assert '"c".decimal = ","' in offered(table.numbers, ["c"])


def test_a_features_negatives_in_a_spreadsheets_accounting_format():
    table = read_feature_table(pd.DataFrame({"patient": list("ABCD"), "a": ["(0.25)", "1.5-", "-2", "3"]}))
    assert table.numbers(["a"]).ravel().tolist() == [-0.25, -1.5, -2, 3]


def test_coarse_values_that_agree_by_chance_are_not_one_person():
    assert same_people(list(map(str, range(500))), np.random.default_rng(0).integers(2, 20, (500, 2)) * 1.0) == []


def test_beside_our_own_features_a_wildcard_takes_nothing_else(tmp_path):
    table = read_feature_table(saved(clinic(), tmp_path))
    assert choose_features(table, ["*"], ["pcr"]).columns == list(table.radiomic_columns)


@pytest.mark.parametrize(
    ("texts", "value", "tested"),
    [
        ("2019-03-01|2018-12-31 00:00:00|2020-01-01|2017-05-05", None, [1, 0, 1, 0]),
        ("01/03/2019|31/12/2018|01/01/2020|05/05/2017", None, [1, 0, 1, 0]),
        ("training|Validation|training|validation", None, [0, 1, 0, 1]),
        ("A|B|C|B", "b", [0, 1, 0, 1]),
    ],
)
def test_splits_by_a_column(texts, value, tested):
    assert column_split("column", texts.split("|"), value, 0.5).test.tolist() == tested


@pytest.mark.parametrize("texts", ["01/03/2019|02/01/2019|04/02/2019", "A|B|A", "2019|2020|"])
def test_unclear_splits_are_refused(texts):
    with pytest.raises(InputError):
        column_split("column", texts.split("|"), None, 0.5)
