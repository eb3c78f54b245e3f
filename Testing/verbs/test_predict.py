import math

import numpy as np
import pandas as pd
import pytest

from rectal_radiomics import InputError, extract, predict
from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.tables.sheet import read_sheet
from support.example_models import MEAN, made_up_model
from support.small_cohorts import GRID, write_cohort, write_visit

pytestmark = pytest.mark.usefixtures("in_one_process")


def mean_model(folder, **changes):
    """logit = (mean intensity - 300) / 2."""
    feature = {"column": MEAN, "weight": 1, "centre": 300, "scale": 2}
    term = {"kind": "signature", "name": "score", "label": "Score", "coefficient": 1, "intercept": 0, "range": [-2, 2]}
    extraction = load_protocol(folder / "parameters.yaml").extraction
    fields = {"terms": [term | {"features": [feature]}], "intercept": 0, "covariance": None, "extraction": extraction}
    return made_up_model(**fields | {"cutoffs": [{"probability": 0.5}]} | changes)


def probabilities(result):
    return [float(row["probability"] or "nan") for row in read_sheet(result.path).rows]


def test_images_and_a_table_give_the_probability_worked_by_hand(tmp_path):
    expected = [1 / (1 + math.exp(-(mean - 300) / 2)) for mean in write_cohort(tmp_path, ["../A", "<b>"])]
    model = mean_model(tmp_path)
    from_images = predict(tmp_path / "cohort.csv", model, tmp_path / "images", jobs=1)
    table = extract(tmp_path / "cohort.csv", tmp_path / "f.csv", protocol=tmp_path / "parameters.yaml", jobs=1).path
    assert (
        probabilities(from_images)
        == probabilities(predict(table, model, tmp_path / "table"))
        == pytest.approx(expected)
    )
    assert {page.parent for page in from_images.pages.values()} == {tmp_path / "images" / "pages"}
    assert "data:image/jpeg" in from_images.pages["<b>"].read_text(encoding="utf-8")
    assert [
        name for name in read_sheet(tmp_path / "images/predictions.features.csv").headers if "original" in name
    ] == [MEAN]


def test_another_protocols_table_is_refused(tmp_path):
    write_cohort(tmp_path, "A")
    table = extract(tmp_path / "cohort.csv", tmp_path / "features.csv").path
    with pytest.raises(InputError, match="another protocol"):
        predict(table, mean_model(tmp_path), tmp_path / "out")


def test_the_clinical_model_measures_the_length_and_the_page_has_the_volumes(tmp_path):
    write_cohort(tmp_path, "A")
    write_visit(tmp_path, "later", seed=1, slices=1)
    with (tmp_path / "cohort.csv").open("w") as file:
        file.write(
            "patient,visit,t2w,tumour,cT,cN\nA,pre,0-t2.nrrd,0-mask.nrrd,3,1\nA,post,later-t2.nrrd,later-mask.nrrd,,"
        )
    result = predict(tmp_path / "cohort.csv", "clinical-pcr", tmp_path / "out")
    assert probabilities(result) == pytest.approx([1 / (1 + math.exp(0.60 + 0.074 * 3 + 0.060 + 0.085 * 2))])
    page = result.pages["A"].read_text(encoding="utf-8")
    assert all(text in page for text in ("8 mL", "1.6 mL", "80.0%", "measured from the contour"))


def test_a_failed_patient_keeps_no_earlier_number(tmp_path):
    write_cohort(tmp_path, "AB")
    page = predict(tmp_path / "cohort.csv", "clinical-pcr", tmp_path / "out", jobs=1).pages["B"]
    (tmp_path / "1-mask.nrrd").unlink()
    result = predict(tmp_path / "cohort.csv", "clinical-pcr", tmp_path / "out", jobs=1)
    assert [math.isnan(value) for value in probabilities(result)] == [False, True]
    assert len(result.problems) == 1
    assert not page.exists()


def test_a_demonstration_model_refuses_a_real_patient(tmp_path):
    write_cohort(tmp_path, "A")
    with pytest.raises(InputError, match=r"synthetic patients .* train or tune"):
        predict(tmp_path / "cohort.csv", mean_model(tmp_path, status="demonstration"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_model_that_needs_tuning_shows_features_and_gaps(tmp_path):
    (mean,) = write_cohort(tmp_path, "A")
    result = predict(
        tmp_path / "cohort.csv", mean_model(tmp_path, status="needs tuning", gaps=["Its scaling."]), tmp_path
    )
    page = result.pages["A"].read_text(encoding="utf-8")
    assert math.isnan(probabilities(result)[0])
    assert all(text in page for text in ("No probability", "Its scaling.", MEAN, f">{mean:.0f}<"))


def test_contour_variations_give_a_range_around_the_probability(tmp_path):
    write_cohort(tmp_path, "A")
    result = predict(tmp_path / "cohort.csv", mean_model(tmp_path), tmp_path / "out", contour_variations=5)
    (row,) = read_sheet(result.path).rows
    varied = [
        1 / (1 + math.exp(-(float(r[MEAN]) - 300) / 2))
        for r in read_sheet(tmp_path / "out/predictions.variations.csv").rows
    ]
    every = [float(row["probability"]), *varied]
    assert len(set(every)) == 6
    assert (float(row["contours_lowest"]), float(row["contours_highest"])) == pytest.approx((min(every), max(every)))
    assert int(row["contours_group_changes"]) == sum((p >= 0.5) != (every[0] >= 0.5) for p in varied)


def test_an_unproven_model_gives_a_probability_only_by_name_and_marks_it(tmp_path):
    write_cohort(tmp_path, "AB")
    evidence = {"kind": "cross-validation", "patients": 80, "events": 20, "beats_chance": False, "auc": 0.52}
    model = mean_model(tmp_path, status="unproven", evidence=[evidence], moment="before treatment")
    withheld = predict(tmp_path / "cohort.csv", model, tmp_path / "out")
    assert all(map(math.isnan, probabilities(withheld)))
    assert "--unproven" in withheld.problems[0]
    assert "Nomogram" not in withheld.pages["A"].read_text(encoding="utf-8")

    asked = predict(tmp_path / "cohort.csv", model, tmp_path / "out", unproven=True)
    assert asked.frame["probability"].notna().all()
    assert asked.frame["model_status"].tolist() == ["unproven"] * 2
    assert "unproven" in asked.summary
    page = asked.pages["A"].read_text(encoding="utf-8")
    assert all(text in page for text in ("Unproven model", "predicted before treatment", "Internal cross-validation"))
    assert "Validated" not in page


def test_an_unseen_scanner_gives_no_probability_until_it_is_accepted(tmp_path):
    write_cohort(tmp_path, "AB")
    model = mean_model(tmp_path, sites=[{"name": "Old", "labels": {"scanner": "Old"}}])
    cohort = pd.read_csv(tmp_path / "cohort.csv").assign(scanner=["Old", "New"])
    cohort.to_csv(tmp_path / "cohort.csv", index=False)
    features = extract(tmp_path / "cohort.csv", tmp_path / "f.csv", protocol=tmp_path / "parameters.yaml")
    assert features.frame.filter(like="acquisition").iloc[0].tolist() == [1, 4]
    for table in (tmp_path / "cohort.csv", features.path):
        assert predict(table, model, tmp_path / "out").failed == ("B",)
        accepted = predict(table, model, tmp_path / "out", accept="B=new-scanner")
        assert accepted.frame["accepted_findings"].fillna("").tolist() == ["", "new-scanner"]
        assert "Accepted finding" in accepted.pages["B"].read_text(encoding="utf-8")


def test_a_cox_model_gives_one_three_and_five_years(tmp_path):
    means = write_cohort(tmp_path, "A")
    hazards = {1: 0.05, 3: 0.2, 5: 0.4}
    baseline = [{"years": years, "cumulative": cumulative} for years, cumulative in hazards.items()]
    model = mean_model(tmp_path, baseline=baseline, horizon_years=5, outcome="5-year survival")
    result = predict(tmp_path / "cohort.csv", model, tmp_path / "out")
    for years, cumulative in hazards.items():
        surviving = math.exp(-cumulative * math.exp((means[0] - 300) / 2))
        assert result.frame[f"probability_{years}y"][0] == pytest.approx(surviving)
        assert f"{surviving:.1%}" in result.summary
        assert f"<b>{surviving:.1%}</b>" in result.pages["A"].read_text(encoding="utf-8")


def test_the_radiologists_measurements_are_columns_and_predictors(tmp_path):
    write_cohort(tmp_path, "A")
    envelope = np.zeros(GRID.shape, bool)
    envelope[1:9, 4:36, 6:36] = True  # 4 mm to the tumour on one side, and 6 mm on the others
    write_volume(Volume(envelope, GRID), tmp_path / "fat.nrrd")
    pd.read_csv(tmp_path / "cohort.csv").assign(mesorectum="fat.nrrd").to_csv(tmp_path / "cohort.csv", index=False)
    column = "pre_fascia_distance_mm"
    distance = extract(tmp_path / "cohort.csv", tmp_path / "f.csv", protocol=tmp_path / "parameters.yaml").frame[
        column
    ][0]
    assert distance == pytest.approx(4, abs=0.5)

    term = {
        "kind": "number",
        "name": column,
        "label": "Margin",
        "coefficient": 0.1,
        "range": [0, 9],
        "measured": column,
    }
    result = predict(tmp_path / "cohort.csv", mean_model(tmp_path, terms=[term]), tmp_path / "out", pages=False)
    assert probabilities(result) == pytest.approx([1 / (1 + math.exp(-0.1 * distance))])
    page = predict(tmp_path / "cohort.csv", "clinical-pcr", tmp_path / "out").pages["A"].read_text(encoding="utf-8")
    assert f"{distance:.1f} mm" in page
    assert "<polyline" in page


def test_dataframes_go_in_and_come_out_and_results_cross_the_workers_boundary(tmp_path, monkeypatch):
    means = write_cohort(tmp_path, ["007", "8"])
    monkeypatch.chdir(tmp_path)
    extracted = extract(pd.read_csv("cohort.csv", dtype=str), "f.csv", protocol="parameters.yaml", jobs=1)
    assert extracted.frame[MEAN].tolist() == pytest.approx(means)
    predicted = predict(extracted.frame, mean_model(tmp_path), "out", pages=False)
    assert predicted.frame["patient"].tolist() == ["007", "8"]
    for result in (extracted, predicted):
        assert Done.of(result).result(type(result)) == result


def test_clinical_values_are_joined_by_id_and_nothing_else_is(tmp_path):
    write_cohort(tmp_path, "AB")
    cohort = pd.read_csv(tmp_path / "cohort.csv")
    expected = predict(tmp_path / "cohort.csv", "clinical-pcr", tmp_path / "whole", pages=False)
    files = ["patient", "t2w", "tumour"]
    cohort[files].to_csv(tmp_path / "images.csv", index=False)
    spreadsheet = cohort.drop(columns=files[1:]).assign(surname="Sättiger")[::-1]
    joined = predict(tmp_path / "images.csv", "clinical-pcr", tmp_path / "joined", join=spreadsheet)
    assert probabilities(joined) == probabilities(expected)
    assert not any("Sättiger" in path.read_text(encoding="utf-8") for path in (tmp_path / "joined").glob("*.csv"))
