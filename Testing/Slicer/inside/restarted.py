"""The last start: what the earlier ones saved is still there."""

import math
import re
import tempfile
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

import slicer

from support import slicer_driver as user
from support.slicer_driver import click, find, pause, tab, text

HOME = Path.cwd()
TESTING = Path(user.__file__).parents[1]


def check_slicer_starts_in_a_layout_of_its_own():
    assert slicer.app.layoutManager().layout < 100


def check_what_a_crash_left_is_removed_at_start():
    assert not Path(tempfile.gettempdir(), "RectalRadiomics-scratch-crashed").exists()


def check_a_saved_scene_shows_its_result_before_the_module_is_opened():
    slicer.util.loadScene(str(HOME / "scene.mrb"))
    user.wait_until(lambda: slicer.util.findChildren(name="resultHeading") and text("resultHeading"), 30)
    assert slicer.util.selectedModule() != "RectalRadiomics"
    assert text("resultHeading") == (HOME / "shown.txt").read_text(), text("resultHeading")


def check_a_scene_opened_on_top_of_another_takes_nothing_from_it():
    slicer.util.loadScene(str(TESTING / "formats/scene-0.1.mrb"))
    pause()
    assert [node.GetName() for node in user.state().images] == ["t2"]
    assert list(user.state().clinical.values()) == ["4"]


def check_a_scene_of_each_format_still_opens():
    """Their tumour has a mean signal of 400, and their model is logit = -1 + 0.002 x mean + 0.1 x length."""
    for sample in sorted(TESTING.glob("formats/scene-*.mrb")):
        user.close_scene()
        slicer.util.loadScene(str(sample))
        user.open_module()
        tab("Predict")
        expected = f"{1 / (1 + math.exp(1 - 0.002 * 400 - 0.1 * 4)):.1%}"
        assert find("clinical.length").text == "4"
        assert expected in text("resultHeading")
        click("predict")
        assert (text("predictMessage"), expected in text("resultHeading")) == ("", True)


def check_sample_data_has_the_synthetic_patient_and_the_trained_model_applies():
    user.close_scene()
    slicer.util.selectModule("SampleData")
    find("SyntheticRectalPatientPushButton").click()
    user.wait_for_jobs()
    assert {"ours", "tuned"} <= {model.name for model in user.module().logic.library.own}
    user.choose_model("ours")
    click("predict")
    assert "Probability of" in text("resultHeading")


def check_the_segments_codes_are_known_to_slicer():
    logic, segmentation = slicer.modules.terminologies.logic(), user.state().pre.segmentation.GetSegmentation()
    meanings = {}
    for segment in map(segmentation.GetNthSegment, range(3)):
        entry = slicer.vtkSlicerTerminologyEntry()
        assert logic.DeserializeTerminologyEntry(segment.GetTerminology(), entry)
        meanings[segment.GetName()] = entry.GetTypeObject().GetCodeMeaning()
    assert meanings == {"Tumour": "Neoplasm, Primary", "Rectum": "Rectum", "Mesorectum": "Mesorectum"}


def check_a_length_is_asked_for_until_a_contour_gives_it():
    user.choose_model("clinical-pcr")
    assert text("needs") == ""
    user.close_scene()
    tab("Predict")
    user.choose_model("clinical-pcr")
    assert text("needs") == "Fill in: Clinical T stage, Clinical N stage, Tumour length."


def check_the_manual_s_example_runs():
    user.close_scene()
    (example,) = re.findall(r"```python\n(.*?)```", (TESTING.parent / "docs/slicer-batch.md").read_text(), re.S)
    names = {}
    exec(example, names)
    assert f"{names['logic'].prediction.probability:.1%}" in (HOME / "example/patient.html").read_text()
    tab("Images")
    assert find("dceTimes").placeholderText == "0 15 60 120"


def check_a_sequence_that_slicer_saved_keeps_its_times():
    from RectalRadiomicsLib.scene.nodes.frames import holder

    assert slicer.util.saveNode(holder(user.state().pre.images["dce1"]), str(HOME / "example/dce.seq.nrrd"))
    user.close_scene()
    slicer.util.loadSequence(str(HOME / "example/dce.seq.nrrd"))
    pause()
    assert find("dceTimes").placeholderText == "0 15 60 120"


def check_the_batch_script_s_status_tells_of_a_refusal():
    from RectalRadiomicsLib import batch

    with redirect_stderr(StringIO()) as said:
        assert batch.main(["extract", "nowhere.csv", "--out", "features.csv"]) == 2
    assert "There is no table at nowhere.csv" in said.getvalue()


def check_reload_and_test():
    user.module().onReload()
    slicer.selfTests["RectalRadiomics"](msec=1)
    pause()
    tab("Predict")
    assert "Draw the tumour" in text("needs")
