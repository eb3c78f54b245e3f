"""Scenes as each format version stored them."""

import json
import math
import zipfile
from pathlib import Path

import pytest

from rectal_radiomics import InputError
from RectalRadiomicsLib.scene.cohort.saving import isUnsaved
from RectalRadiomicsLib.scene.contours.approval import contourState
from RectalRadiomicsLib.scene.contours.regions import drawnRegions
from RectalRadiomicsLib.scene.nodes.volumes import digest
from RectalRadiomicsLib.scene.state.versions import FORMAT_VERSION
from support.scene_nodes import add_segmentation, add_volume, box

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("scene-*.mrb")), ids=lambda path: path.stem)
def test_a_stored_scene_shows_its_result(scene, logic, tmp_path, sample):
    """The tumour has a mean signal of 400, and the model is logit = -1 + 0.002 x mean + 0.1 x length."""
    zipfile.ZipFile(sample).extractall(tmp_path)
    scene.SetURL(str(next(tmp_path.rglob("*.mrml"))))
    scene.Connect()
    assert logic.prediction.probability == pytest.approx(1 / (1 + math.exp(1 - 0.002 * 400 - 0.1 * 4)))
    assert logic.state.node.GetParameter("version") == str(FORMAT_VERSION)


def test_a_cohort_patient_of_format_1_is_approved_and_saved(scene, logic, state):
    logic.setVisit(t2w=add_volume(scene), segmentation=add_segmentation(scene, Tumour=box()))
    saved = {"pre": {"tumour": digest(drawnRegions(state.pre)["tumour"])}, "mid": {}, "post": {}}
    node, contours = state.node, state.pre.segmentation
    node.UnsetParameter("version")
    node.SetNodeReferenceID("loaded.pre", contours.GetID())
    stored = {"cohort": {"table": "a.csv", "saved": saved}, "pre.b_values": "0 800", "pre.examination": ["7", "2021"]}
    for key, value in stored.items():
        node.SetParameter(key, json.dumps(value))
    assert (state.cohort, state.pre.bValues, state.pre.examination.patient) == ("a.csv", "0 800", "7")
    assert (state.pre.loaded, contourState(state.pre), isUnsaved(state.pre)) == (contours, "approved", False)


def test_a_newer_format_is_refused(logic, state):
    state.node.SetParameter("version", str(FORMAT_VERSION + 1))
    with pytest.raises(InputError, match="newer than this program"):
        logic.extract()
