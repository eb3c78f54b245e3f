"""Proposing loaded volumes, and keeping patients apart."""

import pytest

from RectalRadiomicsLib.scene.contours.regions import readySegmentation
from RectalRadiomicsLib.scene.images.choosing import chooseImage
from RectalRadiomicsLib.scene.images.places import kindOf
from RectalRadiomicsLib.scene.images.proposing import acceptImages, startPatient, welcomeImages
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from support.scene_nodes import add_segmentation, add_sequence, add_volume, box, noise


def chosen(state, visit="pre"):
    return {column: node.GetName() for column, node in state.visits[visit].images.items()}


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("t2w", ["5: t2_tse_tra_obl", "Ax T2 thin FRFSE", "T2W_TSE_ax", "P01_T2WI"]),
        ("adc", ["ep2d_diff_tra_ADC", "ADC (10^-6 mm²/s)", "Apparent Diffusion Coefficient (mm2/s)", "dADC"]),
        ("dwi", ["resolve_diff_b50_800_tra_p2", "OAx DWI 1000"]),
        ("dce", ["t1_vibe_fs_tra_p4_dyn", "WATER: Ax LAVA Flex Dyn C+", "dyn_eTHRIVE"]),
        ("t1w", ["t1_tse_tra", "AX LAVA pre"]),
        ("sagittal", ["t2_tse_sag"]),
        ("highB", ["ep2d_diff_CALC_BVAL"]),
        (
            "",
            [
                "t2_tse_fs_tra",
                "T2 map",
                "t2_haste_tra",
                "dyn_SUB",
                "t2_mask",
                "T1 post",
                "Ax T1 C+",
            ],
        ),
        ("", ["Exponential Apparent Diffusion Coefficient", "t2_stir_tra", "Volume"]),
    ],
)
def test_series_names(scene, kind, names):
    assert {name: kindOf(add_volume(scene, name)) for name in names} == dict.fromkeys(names, kind)


def test_files_are_proposed_by_name_and_folder(scene, state, tmp_path):
    for visit, name in [("pre", n) for n in ("t2", "adc", "dce10", "dce2", "dce1", "t2_sag")] + [("post", "t2")]:
        add_volume(scene, name, file=tmp_path / "P1" / visit / f"{name}.nrrd")
        assert welcomeImages(state) == []
    assert chosen(state) == {"t2w": "t2", "adc": "adc", "dce1": "dce1", "dce2": "dce2", "dce3": "dce10"}
    assert list(chosen(state, "post")) == ["t2w"]


def test_dicom_studies_are_placed_by_date(scene, state):
    add_volume(scene, "t2 later", patient="7", date="20210601")
    add_volume(scene, "t2 earlier", patient="7", date="20210105")
    welcomeImages(state)
    assert (chosen(state), chosen(state, "post")) == ({"t2w": "t2 earlier"}, {"t2w": "t2 later"})
    later, earlier = state.visits["post"].drawnOn, state.pre.drawnOn
    chooseImage(state.pre, "t2w", later)
    chooseImage(state.visits["post"], "t2w", earlier)
    assert "not in the order of their dates" in obstacles(state, None)[0]


def test_an_examination_moves_on_when_an_earlier_one_is_loaded(scene, state):
    add_volume(scene, "t2 later", patient="7", date="20210601")
    welcomeImages(state)
    contours = readySegmentation(state.pre)
    for name in ("t2 earlier", "adc earlier"):
        add_volume(scene, name, patient="7", date="20210105")
    welcomeImages(state)
    assert chosen(state) == {"t2w": "t2 earlier", "adc": "adc earlier"}
    assert (chosen(state, "post"), state.visits["post"].segmentation) == ({"t2w": "t2 later"}, contours)


def test_two_examinations_never_make_one_visit(scene, state):
    add_volume(scene, "t2", patient="7", date="20210105")
    welcomeImages(state)
    recalled = add_volume(scene, "adc", patient="7", date="20210107")
    welcomeImages(state)
    assert state.images == [state.pre.drawnOn]
    chooseImage(state.pre, "adc", recalled)
    assert "'t2' and 'adc' are from two examinations" in obstacles(state, None)[0]


@pytest.mark.parametrize("together", [False, True])
def test_files_with_another_patient_s_code_are_not_proposed(scene, state, tmp_path, together):
    for name in ("P1_t2", "P1_t1", "P2_adc"):
        add_volume(scene, name, file=tmp_path / f"{name}.nrrd")
        together or welcomeImages(state)
    welcomeImages(state)
    assert chosen(state) == {"t2w": "P1_t2", "t1w": "P1_t1"}


def test_a_sagittal_image_that_is_loaded_first_waits_for_the_others(scene, state):
    for name in ("t2_sag", "t2_tra"):
        add_volume(scene, name, patient="7", date="20210105")
        welcomeImages(state)
    assert (chosen(state), state.pre.sagittal.GetName()) == ({"t2w": "t2_tra"}, "t2_sag")


def test_equal_candidates_are_left_to_the_user(scene, state):
    for name in ("P1_t2", "P2_t2", "P2_adc"):
        add_volume(scene, name)
    welcomeImages(state)
    assert chosen(state) == {}


def test_a_t1w_sequence_is_dce(scene, state):
    add_volume(scene)
    add_sequence(scene, "t1_vibe", [noise(), noise(1)])
    welcomeImages(state)
    assert chosen(state) == {"t2w": "t2", "dce1": "t1_vibe"}


@pytest.fixture
def first(scene, logic, tmp_path):
    def load(**origin):
        for name in ("t2", "t1"):
            add_volume(scene, f"A {name}", file=tmp_path / f"A {name}.nrrd", **origin)
        contours = add_segmentation(scene, Tumour=box())
        contours.SetReferenceImageGeometryParameterFromVolumeNode(scene.GetFirstNodeByName("A t2"))
        welcomeImages(logic.state)
        logic.setClinical(cT="T3")
        assert logic.state.pre.segmentation is contours

    return load


def assert_nothing_is_left_of_the_first(state):
    assert not [name for name in chosen(state).values() if name.startswith("A")]
    assert state.pre.segmentation is None
    assert state.clinical == {}


def test_another_dicom_patient_replaces_the_first(scene, state, first):
    first(patient="A")
    add_volume(scene, "B t2", patient="B")
    assert welcomeImages(state) == []
    assert (chosen(state), state.patient) == ({"t2w": "B t2"}, "B")
    assert_nothing_is_left_of_the_first(state)
    chooseImage(state.pre, "t1w", scene.GetFirstNodeByName("A t1"))
    assert "Patients A and B are mixed" in obstacles(state, None)[0]


@pytest.mark.parametrize("answer", [acceptImages, startPatient])
def test_a_plain_file_loaded_later_is_asked_about(scene, state, first, tmp_path, answer):
    first()
    stranger = add_volume(scene, "B adc", file=tmp_path / "B adc.nrrd")
    assert welcomeImages(state) == [stranger]
    assert "adc" not in chosen(state)
    answer(state)
    assert welcomeImages(state) == []
    assert chosen(state)["adc"] == "B adc"
    if answer is startPatient:
        assert_nothing_is_left_of_the_first(state)
    else:
        assert state.clinical == {"cT": "T3"}


@pytest.mark.parametrize("by_way_of_none", [False, True])
def test_choosing_another_t2w_starts_afresh(scene, state, first, by_way_of_none):
    first()
    if by_way_of_none:
        chooseImage(state.pre, "t2w", None)
    chooseImage(state.pre, "t2w", add_volume(scene, "B t2"))
    welcomeImages(state)
    assert_nothing_is_left_of_the_first(state)


def test_an_image_moved_to_another_visit_takes_its_contours(scene, state, first):
    first()
    image, contours = state.pre.drawnOn, state.pre.segmentation
    chooseImage(state.visits["post"], "t2w", image)
    chooseImage(state.pre, "t2w", add_volume(scene, "earlier"))
    assert (state.visits["post"].drawnOn, state.visits["post"].segmentation, state.pre.segmentation) == (
        image,
        contours,
        None,
    )
    assert state.clinical == {"cT": "T3"}


def test_deleting_the_images_does_not_pass_on_the_values(scene, state, first):
    first()
    for node in state.images:
        scene.RemoveNode(node)
    add_volume(scene, "B t2")
    welcomeImages(state)
    assert_nothing_is_left_of_the_first(state)
