"""The Models panel, on the cohort that the worklist extracted."""

import csv

import slicer

from support import slicer_driver as user
from support.slicer_driver import answering, choose, click, find, tab, text
from support.slicer_screen import (
    STUDY,
)


def check_an_open_question_is_a_form_and_a_model_is_trained():
    rows = list(csv.DictReader((STUDY / "cohort.csv").open()))
    lines = [f"{row['patient']},{int(row['pcr']) + 1}" for row in rows]
    (STUDY / "outcomes.csv").write_text("\n".join(["patient,group", *lines]))
    tab("Models")
    user.unfold("moreStudy")
    answering(STUDY / "outcomes.csv")
    click("spreadsheet")
    choose("outcome", "group")
    choose("flag.recipe", "standard")
    user.tick("clinicalColumns", "cT")
    assert text("studyChosen") == "Clinical: cT\nRecipe: standard"
    user.type_in("modelName", "ours")
    click("runStudy")
    assert "group" in text("modelsQuestion"), text("modelsMessage")
    (answer,) = [each for each in slicer.util.findChildren(name="modelsAnswer.*") if '"2"' in each.objectName]
    answer.click()
    click("modelsAnswered")
    assert "is now chosen under Predict" in text("modelsMessage"), text("modelsMessage")
    assert "Does the model predict the outcome?" in text("study")
    assert find("openReport").visible
    assert (STUDY / "outcomes.columns.toml").exists()


def check_a_column_is_declared_in_the_module():
    user.unfold("columnsBox")
    choose("column", "age")
    assert "years" in text("columnUnderstood")
    user.type_in("column.missing", "999")
    click("declareColumn")
    assert "999" in text("columnUnderstood"), text("modelsMessage")
    assert '["999"]' in next(STUDY.glob("cohort-features-*.columns.toml")).read_text()


def check_a_model_is_validated_and_tuned():
    click("noSpreadsheet")
    for verb in ("Validate", "Tune"):
        choose("verb", verb)
        user.choose_model("clinical-pcr", "studiedModel")
        choose("outcome", "pcr")
        if verb == "Tune":
            user.type_in("modelName", "tuned")
        click("runStudy")
        assert list(STUDY.glob(f"cohort-features-*-{verb.lower()}-1/report.html")), text("modelsMessage")


def check_nothing_is_trained_on_features_that_are_older_than_the_cohort():
    (STUDY / "cohort.csv").touch()
    tab("Cohort")
    tab("Models")
    assert (find("runStudy").enabled, find("extractAgain").visible) == (False, True)
