"""What a run compares its final model with, and what it stores of that."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import confusion_matrix, roc_auc_score

from rectal_radiomics import InputError, train
from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.models.store import load_model
from rectal_radiomics.reports.study.contents import build_report
from rectal_radiomics.training.statistics.instability import instability
from rectal_radiomics.training.statistics.sample_size import patients_to_beat_chance
from rectal_radiomics.verbs.study_results import Trained
from support.study_tables import QUICK, clinic, recipe_file


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Gives what train returns, and its report's tables by name. No figure is drawn."""

    def train_on(frame, **options):
        reports = []
        hook = "rectal_radiomics.verbs.study_files.write_report"
        monkeypatch.setattr(hook, lambda result, verdicts, *_: reports.append(build_report(result, verdicts)))
        trained = train(frame, tmp_path / "out", **{"outcome": "pcr", "recipe": recipe_file(tmp_path)} | options)
        return trained, {table.name: table for table in reports[0].tables}

    return train_on


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def test_the_printed_short_model_gives_the_probabilities_of_the_stored_one(run):
    frame = clinic(features=20)
    frame.iloc[:, 2] = 5000 + frame.iloc[:, 2] / 100
    full, tables = run(frame)
    features, model = tables["short-signature"], tables["short-model"].frame["Coefficient"].map(number)
    assert features.note.startswith("The score is the sum")
    score = 0
    for name, weight, centre, scale, limits in features.frame.to_numpy():
        values = frame[name.partition(": ")[2]].clip(*map(number, limits.split(" to ")))
        score += number(weight) * (values - number(centre)) / number(scale)

    short, _ = run(frame, most_features=10)
    assert len(features.rows) == 10
    assert expit(model[0] + model[1] * score).tolist() == pytest.approx(short.frame["probability"].tolist(), abs=1e-3)
    assert short.comparison["auc"].tolist() == pytest.approx(full.comparison["auc"].tolist()[::-1])


def test_later_scans_are_judged_on_the_patients_who_had_them(run):
    frame = clinic(100)
    after = np.random.default_rng(0).normal(size=100) - 4 * frame["pcr"]
    frame["post_tumour_t2w_original_glcm_F0"] = after.where(frame.index >= 20)
    trained, tables = run(frame)
    areas = {model["role"]: model["auc"] for model in trained.metrics["models"]}
    assert areas["later"] > 0.95 > areas["signature"]
    assert "the 80 patients" in tables["later-scans"].caption
    assert not any(column.startswith("post_") for column in load_model(trained.model_path).feature_columns)


def test_missing_values_are_counted_and_compared_with_complete_cases(run):
    frame = clinic(100)
    frame.loc[:24, "cea"] = np.nan
    trained, tables = run(frame, clinical="cT,cea")
    assert trained.metrics["patients"] == 100
    assert tables["missing"].frame["All patients"].tolist() == ["0 (0%)", "25 (25%)"]
    assert tables["complete-cases"].rows[-1].cells[0] == "Complete cases only, 75"
    assert Done.of(trained).result(Trained).summary == trained.summary


def test_a_reader_is_a_rival_at_the_readers_own_call(run):
    frame = clinic()
    call = frame["pcr"].where(frame.index % 5 > 0, 1 - frame["pcr"])
    _, tables = run(frame.assign(reader=call.map({0: "no", 1: "yes"})), compare="reader")
    (true_low, false_high), (false_low, true_high) = confusion_matrix(frame["pcr"], call)
    expected = ("Reader alone", *map(str, (true_high, false_low, false_high, true_low)))
    assert tables["confusion"].rows[1].cells == expected


def test_a_recipes_stage_rival_has_its_stages_and_nothing_else(run, tmp_path):
    frame = clinic()
    rivals = "comparisons: [{name: T alone, stages: [T]}, {name: T and N, stages: [T, N]}]"
    (tmp_path / "rivals.yaml").write_text(QUICK + rivals)
    trained, tables = run(frame, clinical="cT,cea", subgroups="cT", recipe=tmp_path / "rivals.yaml")
    models = trained.comparison.set_index("name")
    assert models.loc["T alone", "apparent_auc"] == pytest.approx(
        1 - roc_auc_score(frame["pcr"], frame["cT"].str[-1].astype(int))
    )
    assert "T and N" not in models.index
    assert [row.cells[0] for row in tables["subgroups"].rows if not row.indented] == ["cT2", "cT3-4"]


def test_a_target_cutoff_is_stored_and_reaches_its_target(run):
    trained, tables = run(clinic(120), cutoff="sensitivity=90%")
    (cutoff,) = load_model(trained.model_path).cutoffs
    listed = tables["target-cutoffs"].frame.set_index("Target").loc["Sensitivity of 90%"]
    assert listed["Cut-off"] == f"{cutoff.probability:.3f}"
    assert listed["Sensitivity"] == tables["classification"].frame["Sensitivity"][0]
    assert 84 <= int(listed["Sensitivity"].partition("%")[0]) <= 95


@pytest.mark.parametrize(
    ("options", "words"),
    [({"cutoff": "ppv=0.9"}, "not a target"), ({"grade": "cea"}, "--grade"), ({"compare": "nobody"}, "nobody")],
)
def test_a_bad_option_is_refused_by_name(run, options, words):
    with pytest.raises(InputError, match=words):
        run(clinic(), **options)


def test_the_patients_that_would_settle_it():
    # The error must fall from 0.1 to 0.1 / (1.96 + 0.8416).
    assert patients_to_beat_chance(100, 0.1, 0.6) == 785


def test_instability_is_the_jackknife_of_the_logit():
    values = np.array([0.3, -1.2, 0.8, 2.0, -0.4])
    left_out = (values.sum() - values) / 4
    found = instability(expit([values.mean()]), expit(left_out)[:, None], 5, expit([values.mean()]))
    assert logit(found.high) - values.mean() == pytest.approx(1.959964 * values.std(ddof=1) / np.sqrt(5))
    assert found.regrouped == pytest.approx(0.5)
