import math

import pandas as pd
import pytest

from rectal_radiomics import InputError, extract, predict
from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.tables.sheet import read_sheet
from support.example_models import MEAN, made_up_model
from support.small_cohorts import write_cohort, write_visit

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


def test_dataframes_go_in_and_come_out_and_results_cross_the_workers_boundary(tmp_path, monkeypatch):
    means = write_cohort(tmp_path, ["007", "8"])
    monkeypatch.chdir(tmp_path)
    extracted = extract(pd.read_csv("cohort.csv", dtype=str), "f.csv", protocol="parameters.yaml", jobs=1)
    assert extracted.frame[MEAN].tolist() == pytest.approx(means)
    predicted = predict(extracted.frame, mean_model(tmp_path), "out", pages=False)
    assert predicted.frame["patient"].tolist() == ["007", "8"]
    for result in (extracted, predicted):
        assert Done.of(result).result(type(result)) == result
