"""Predictions on nodes, and when they stop being current."""

import math
from functools import partial

import pytest
import slicer
from slicer.util import arrayFromVolume, vtkMatrixFromArray

from rectal_radiomics import InputError
from rectal_radiomics.models.store import load_model
from RectalRadiomicsLib.scene.images.export import exportPatient
from RectalRadiomicsLib.scene.nodes.volumes import fromNode
from RectalRadiomicsLib.scene.prediction.clinical import chooseModel, clinicalValues, switchModel, typeValue
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from RectalRadiomicsLib.scene.prediction.results import predicting
from RectalRadiomicsLib.scene.prediction.table import labelTable
from RectalRadiomicsLib.scene.work.jobs import Job
from support.scene_nodes import add_segmentation, add_volume, box, noise, paint, put_under, shift, write_model

MEAN = "pre_tumour_t2w_original_firstorder_Mean"


def by_hand(length):
    return 1 / (1 + math.exp(1 - 0.002 * noise()[box() == 1].mean() - 0.1 * length))


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model.json", MEAN)


@pytest.fixture
def nodes(scene, logic):
    image, contours = add_volume(scene), add_segmentation(scene, Tumour=box())
    logic.newPatient("=P 1", length=4)
    logic.setVisit(t2w=image, segmentation=contours)
    return image, contours


def test_a_result_is_current_exactly_while_its_inputs_are(scene, logic, nodes, model, tmp_path):
    image, contours = nodes
    parent = put_under(shift(1, 2, 3), image, contours)
    assert logic.predict(model).prediction.probability == pytest.approx(by_hand(4), abs=1e-12)
    table = logic.featureTable
    features = {
        table.GetCellText(n, 0): table.GetTable().GetValue(n, 1).ToDouble() for n in range(table.GetNumberOfRows())
    }
    assert features[MEAN] == pytest.approx(noise()[box() == 1].mean())

    logic.setClinical(length=7)
    assert logic.prediction.probability == pytest.approx(by_hand(7), abs=1e-12)
    logic.setClinical()
    assert logic.prediction.probability is None

    history = slicer.vtkSegmentationHistory()
    history.SetSegmentation(contours.GetSegmentation())
    history.SaveState()
    paint(contours, "Tumour", box(i=(13, 38)))  # The same size and shape, elsewhere.
    assert logic.prediction is None
    assert not labelTable(logic.state)
    assert table.GetName() == "=P 1 features, test (out of date)"
    history.RestorePreviousState()
    assert logic.prediction
    assert labelTable(logic.state)
    history.RestoreNextState()
    assert logic.prediction is None
    history.RestorePreviousState()

    parent.SetMatrixTransformToParent(vtkMatrixFromArray(shift(1, 2, 3.1)))
    assert logic.prediction is None
    parent.SetMatrixTransformToParent(vtkMatrixFromArray(shift(1, 2, 3)))
    assert logic.prediction

    arrayFromVolume(image)[4, 20, 20] += 1
    assert logic.prediction is None
    arrayFromVolume(image)[4, 20, 20] -= 1

    chooseModel(logic.state, load_model(write_model(tmp_path / "other.json", MEAN, MEAN)))
    assert logic.prediction is None
    chooseModel(logic.state, load_model(model))
    assert logic.prediction
    scene.RemoveNode(contours)
    assert logic.prediction is None


def test_an_edit_made_while_the_worker_runs_drops_its_result(logic, nodes, model):
    chooseModel(logic.state, load_model(model))
    job = Job(partial(predicting, logic.state))
    assert not job.poll()
    paint(nodes[1], "Tumour", box((3, 6)))
    with pytest.raises(InputError, match="changed while this ran"):
        job.wait()
    assert logic.prediction is None
    assert logic.featureTable is None
    assert not job.folder.exists()


def test_a_finding_stops_the_prediction_until_it_is_accepted_for_that_drawing(logic, nodes, model):
    gapped = box((1, 3)) | box((5, 8))
    paint(nodes[1], "Tumour", gapped)
    with pytest.raises(InputError):
        logic.predict(model)
    (finding,) = logic.findings
    assert (finding.key, finding.visit, finding.acceptable) == ("gaps:tumour", "pre", True)
    assert fromNode(nodes[0]).grid.to_index(finding.place)[0] == pytest.approx(3.5, abs=0.6)
    logic.accept(finding)
    result = logic.predict(model)
    assert result.row[MEAN] == pytest.approx(noise()[gapped == 1].mean())
    assert [each.key for each in result.accepted] == ["gaps:tumour"]
    logic.withdraw(finding)
    assert logic.prediction is None
    logic.accept(finding)
    assert logic.prediction
    paint(nodes[1], "Tumour", box((1, 3)) | box((6, 8)))
    with pytest.raises(InputError):
        logic.approve()


def test_a_table_s_values_are_read_in_the_model_s_unit(logic, nodes, model, tmp_path):
    exportPatient(logic.state, tmp_path)
    (tmp_path / "cohort.csv").write_text("patient,t2w,tumour,Length (mm)\nA,pre-t2w.nrrd,pre-tumour.nrrd,40\n")
    logic.loadPatient(tmp_path / "cohort.csv", "A")
    assert logic.predict(model).prediction.probability == pytest.approx(by_hand(4), abs=1e-12)


def test_what_is_missing_is_named(logic, nodes, tmp_path):
    columns = MEAN.replace("tumour_t2w", "mesorectum_sub2"), MEAN.replace("pre", "post")
    assert obstacles(logic.state, load_model(write_model(tmp_path / "model.json", *columns))) == [
        "Choose the DCE phases before treatment.",
        "Draw the mesorectum before treatment.",
        "Choose the T2w image after treatment.",
        "Draw the tumour after treatment, or tick 'No tumour is left'.",
    ]


def test_a_demonstration_model_refuses_a_real_image(logic, nodes, tmp_path):
    with pytest.raises(InputError, match="synthetic patients only"):
        logic.predict(write_model(tmp_path / "model.json", MEAN, status="demonstration"))


def test_a_clinical_model_needs_no_images(logic):
    logic.newPatient(cT="cT3b", cN=1, tumour_length=5)
    expected = 1 / (1 + math.exp(0.60 + 0.222 + 0.060 + 0.085 * 5))
    assert logic.predict("clinical-pcr").prediction.probability == pytest.approx(expected)


def test_a_value_typed_in_one_unit_is_not_read_in_another(state, model):
    centimetres = load_model(model)
    millimetres = centimetres.model_copy(update={"terms": (centimetres.terms[1].model_copy(update={"unit": "mm"}),)})
    typeValue(state, centimetres.terms[1], "4")
    assert (clinicalValues(state, centimetres), clinicalValues(state, millimetres)) == ({"length": "4"}, {"length": ""})


def test_a_script_cannot_slip_into_another_patient(scene, logic, nodes):
    with pytest.raises(InputError, match="call newPatient"):
        logic.setVisit(t2w=add_volume(scene))


@pytest.mark.parametrize("wrong", ["t1w", "dce", "segmentation"])
def test_a_path_in_place_of_a_node_is_refused_before_anything_is_forgotten(scene, logic, wrong):
    image = add_volume(scene)
    logic.setVisit(t2w=image)
    with pytest.raises(InputError, match=f"{wrong} cannot be a str"):
        logic.setVisit(t2w=image, **{wrong: "scan.nrrd"})
    assert logic.state.images == [image]


def test_a_scanner_that_was_accepted_for_one_model_is_not_for_the_next(state):
    switchModel(state, load_model("demo-pcr"))
    state.pre.accepted = "new-scanner misaligned:adc"
    switchModel(state, load_model("demo-pcr"))
    assert state.pre.accepted == "new-scanner misaligned:adc"
    switchModel(state, load_model("demo-cox"))
    assert state.pre.accepted == "misaligned:adc"
