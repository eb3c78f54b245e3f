import json
import math

import pytest
from hypothesis import given, settings

from rectal_radiomics import InputError
from rectal_radiomics.models.nomogram import nomogram
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model, parse_model, save_model
from support.example_models import CONTRAST, MEAN, ROW, made_up_model, models_with_rows


def predicted(row=ROW, synthetic=False, **changes):
    return predict_row(made_up_model(**changes), row, synthetic=synthetic)


def test_probability_interval_and_group_by_hand():
    # Score = -0.2 + 0.5 * 30 / 20 - 0.3 * -2 / 4 = 0.7, so logit = 2 + 1.05 - 1.8 - 0.5 ln 12 - 0.7 = -0.692453.
    # Variance = 0.04 + 0.49 * 0.01 + 3600e-5 + (ln 12)^2 * 0.001 + 0.05 = 0.137075.
    prediction = predicted()
    assert prediction.probability == pytest.approx(0.333488, abs=1e-6)
    assert prediction.interval == pytest.approx(
        [1 / (1 + math.exp(0.692453 + z * 0.370236)) for z in (1.96, -1.96)], abs=1e-5
    )
    assert (prediction.group, prediction.notes) == ("high", ())


def test_a_subgroup_has_its_own_cutoff():
    prediction = predicted(ROW | {"cT": "2", "age": "70"})
    assert 0.25 < prediction.probability < 0.5
    assert (prediction.cutoff, prediction.group) == (0.5, "low")


@pytest.mark.parametrize(
    "row",
    [
        {"cT": "cT3", "cN": "cN1", "tumour_length": "7"},
        {"CT": "3", "cn": "1", "Tumor length": "7,0 cm", "pre_tumour_length_cm": 2.0},
        {"cT": "T3b", "cN": "N1c", "tumour_length": "", "pre_tumour_length_cm": 7.0},
        {"cT": "3", "cN": "1", "Tumour length (cm)": "7", "pre_tumour_length_cm": 2.0},
        {"cT": "3", "cN": "1", "tumour_length_mm": "70", "pre_tumour_length_cm": 2.0},
    ],
)
def test_the_clinical_model_gives_its_published_example(row):
    assert predict_row(load_model("clinical-pcr"), row, synthetic=False).probability == pytest.approx(0.186, abs=5e-4)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"age": ""}, "Age is missing"),
        ({"age": "610"}, "between 0 and 120 years"),
        ({"cea": "<0.5"}, "plain number"),
        ({"cea": "0"}, "above 0"),
        ({"cT": "T1"}, "does not know; give cT as one of T2, T3, T4"),
        ({MEAN: math.nan}, "could not be computed"),
        ({MEAN: math.inf}, "could not be computed"),
    ],
)
def test_no_probability_from_a_missing_or_impossible_value(change, cause):
    prediction = predicted(ROW | change)
    assert prediction.probability is None
    assert cause in prediction.obstacles[0]


def test_a_responders_texture_is_filled_but_an_absent_visit_is_not():
    assert predicted(ROW | {CONTRAST: ""}).probability == predicted(ROW | {CONTRAST: 8}).probability
    assert "could not be computed" in predicted(ROW | {CONTRAST: ""}).notes[0]
    assert "post-treatment" in predicted({k: v for k, v in ROW.items() if k != CONTRAST}).obstacles[0]


def test_a_value_outside_the_training_range_is_shown_as_such():
    prediction = predicted(ROW | {"age": "95"})
    assert [value.outside for value in prediction.terms] == [False, True, False, False]
    assert "Age (95 years) is outside" in prediction.notes[0]


@pytest.mark.parametrize(("value", "cause"), [(5, "unlike any"), (math.nan, "could not be computed")])
def test_no_probability_where_most_features_are_unfamiliar_or_lost(value, cause):
    feature = {"weight": 1, "centre": 0, "scale": 1, "fill": 0, "range": [-1, 1], "curve": [[-1, -1], [1, 1]]}
    features = [feature | {"column": f"{MEAN}{n}"} for n in range(20)]
    terms = [made_up_model().terms[0].model_dump() | {"features": features}]
    half, most = ({f"{MEAN}{n}": value if n < count else 0 for n in range(20)} for count in (10, 11))
    assert predicted(half, terms=terms, covariance=None, cutoffs=[]).probability is not None
    assert cause in predicted(most, terms=terms, covariance=None, cutoffs=[]).obstacles[0]


def test_status_decides_who_gets_a_probability():
    assert predicted(status="demonstration", synthetic=True).probability == predicted().probability
    assert "train or tune" in predicted(status="demonstration").obstacles[0]
    assert predicted(status="needs tuning", synthetic=True).probability is None


@settings(max_examples=100)
@given(models_with_rows())
def test_the_nomograms_points_reproduce_the_probability(case):
    model, row = case
    logit = model.intercept
    for term in model.terms:
        if term.kind == "category":
            logit += next(level.coefficient for level in term.levels if level.name == row[term.name])
        elif term.kind == "signature":
            logit += term.coefficient * row[term.features[0].column] / term.features[0].scale
        else:
            logit += term.coefficient * (math.log(row[term.name]) if term.transform == "log" else row[term.name])
    prediction = predict_row(model, row, synthetic=False)
    geometry = nomogram(model, prediction)
    assert prediction.probability == pytest.approx(1 / (1 + math.exp(-logit)))
    assert geometry.probability(sum(axis.patient_points for axis in geometry.axes)) == pytest.approx(
        prediction.probability
    )


def test_a_model_without_terms_gives_its_base_rate():
    assert predicted(terms=[], intercept=-math.log(4), covariance=[[0.1]], cutoffs=[]).probability == pytest.approx(0.2)


def test_a_saved_model_reloads_unchanged(tmp_path):
    save_model(made_up_model(), tmp_path / "model.json")
    assert load_model(tmp_path / "model.json") == load_model(tmp_path) == made_up_model()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"intercpt": 1}, "unknown key 'intercpt'"),
        ({"intercept": None}, "intercept is missing"),
        ({"intercept": math.nan}, "finite"),
        ({"version": 3}, "newer than this program"),
        ({"covariance": [[1]]}, "6 rows and columns"),
        ({"format": "other"}, "choose a model.json"),
    ],
)
def test_a_wrong_model_file_is_refused_by_name(change, cause):
    with pytest.raises(InputError, match=cause):
        parse_model(json.dumps(made_up_model().model_dump() | change), "model.json")
