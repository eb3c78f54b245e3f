import pytest

from rectal_radiomics.dicom_import.choice import choose
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.stacks import stacks_of
from support.dicom import EPI, GRADIENT, T1W, T2W, Study, texture
from support.volumes import grid

TWO, THREE = [texture(900), texture(300)], [texture(level) for level in (100, 200, 300)]
DERIVED = ["DERIVED", "PRIMARY", "DIFFUSION"]
SAGITTAL, OVERVIEW = grid((4, 16, 16), turn=(0, 90, 0)), grid((4, 16, 16), (5, 1.4, 1.4))


def chosen(study, contoured=()):
    stacks = stacks_of(list_files(files_under(study.folder)))
    choice = choose(stacks, contoured)
    placed = {stack for candidates in choice.roles.values() for candidate in candidates for stack in candidate}
    assert placed | set(choice.passed_over) == set(stacks) and not placed & set(choice.passed_over)
    return {role: [" + ".join(s.series.description for s in c) for c in found] for role, found in choice.roles.items()}


def test_siemens(tmp_path):
    study = Study(tmp_path)
    study.series("t2_haste_tra", **T2W)
    study.series("t2_tse_sag", on=SAGITTAL, **T2W)
    study.series("t2_tse_tra", on=OVERVIEW, **T2W)
    study.series("t2_tse_tra_obl", on=grid((4, 16, 16), turn=(55, 0, 0)), **T2W)
    study.series("t2_tse_cor_obl", on=grid((4, 16, 16), turn=(-35, 0, 0)), **T2W)
    study.series("t2_tse_stir_tra", **T2W)
    study.series("t2_tse_tra_x", **T2W, ScanOptions="FS")
    study.series("t1_tse_tra", **T1W)
    study.series("resolve_diff_b50_800_tra_p2_TRACEW", TWO, b_values=[50, 800], **EPI, ImageType=[*DERIVED, "TRACEW"])
    study.series("resolve_diff_b50_800_tra_p2_ADC", **EPI, ImageType=[*DERIVED, "ADC"])
    study.series("resolve_diff_b50_800_tra_p2_CALC_BVAL", b_values=[1400], **EPI, ImageType=DERIVED)
    for time in ("100000", "100030", "100100"):
        study.series("t1_vibe_fs_tra_p4_dyn", **GRADIENT, AcquisitionTime=time)
        study.series("t1_vibe_fs_tra_p4_dyn_SUB", **GRADIENT, AcquisitionTime=time)
    study.series("t1_tse_tra", **T1W)  # after the contrast
    assert chosen(study) == {
        "t2w": ["t2_tse_tra_obl"],
        "t1w": ["t1_tse_tra"],
        "dwi": ["resolve_diff_b50_800_tra_p2_TRACEW"],
        "adc": ["resolve_diff_b50_800_tra_p2_ADC"],
        "dce": [" + ".join(["t1_vibe_fs_tra_p4_dyn"] * 3)],
    }


@pytest.mark.parametrize("adc", ["ADC (10^-6 mm²/s)", "Apparent Diffusion Coefficient (mm2/s)"])
def test_ge(tmp_path, adc):
    study, processed = Study(tmp_path, vendor="ge"), {"ImageType": ["DERIVED", "SECONDARY", "PROCESSED"], **EPI}
    study.series("3-Plane Loc", **T2W)
    study.series("Ax T2 FSE 5mm", on=OVERVIEW, **T2W)
    study.series("Ax T2 thin FRFSE", **T2W | {"ScanningSequence": "RM"})
    study.series("Ax DWI b0,b800", TWO, b_values=[0, 800], **EPI)
    study.series("OAx DWI 1000", on=OVERVIEW, b_values=[1000], **EPI)
    study.series(adc, b_values=[800], **processed)
    study.series("Exponential Apparent Diffusion Coefficient", b_values=[800], **processed)
    study.series("AX LAVA pre", **GRADIENT | {"RepetitionTime": 3})
    for part in ("WATER", "FAT", "InPhase", "OutPhase"):
        study.series(f"{part}: Ax LAVA Flex Dyn C+", THREE, **GRADIENT)
    assert chosen(study) == {
        "t2w": ["Ax T2 thin FRFSE"],
        "t1w": ["AX LAVA pre"],
        "dwi": ["Ax DWI b0,b800"],
        "adc": [adc],
        "dce": ["WATER: Ax LAVA Flex Dyn C+"],
    }


@pytest.mark.parametrize("adc", ["dADC", "dSSh_DWI SENSE"])
def test_philips(tmp_path, adc):
    study = Study(tmp_path, vendor="philips")
    study.series("T2W_TSE_ax", b_values=[0], **T2W)
    study.series("T2W_SPAIR_ax", b_values=[0], **T2W)
    study.series("DWI_5b_0_1500", TWO, b_values=[0, 1500], **EPI)
    study.series(adc, b_values=[1500], **EPI)
    study.series("sB0", b_values=[0], **EPI)
    study.series("dyn_eTHRIVE", THREE, b_values=[0] * 3, **GRADIENT)
    study.series("SDYN_SUB2", THREE, **GRADIENT)
    assert chosen(study) == {"t2w": ["T2W_TSE_ax"], "dwi": ["DWI_5b_0_1500"], "adc": [adc], "dce": ["dyn_eTHRIVE"]}


def test_headers_outweigh_names(tmp_path):
    study = Study(tmp_path)
    study.series("t2_tse_tra", on=SAGITTAL, **T2W)
    study.series("Ax T2", **T2W | {"ScanningSequence": ["SE", "IR"]})
    study.series("Becken", **T2W)
    study.series("", **T1W)
    kinds = [{"ImageType": ["ORIGINAL", "PRIMARY", "M_SE", kind]} for kind in ("M", "M", "ADC")]
    study.series("x", [*TWO, texture(1000)], b_values=[0, 800, 800], each=kinds, **EPI)
    assert chosen(study) == {"t2w": ["Becken"], "t1w": [""], "dwi": ["x"], "adc": ["x"]}


def test_equals_stay_undecided_unless_one_was_contoured(tmp_path):
    study = Study(tmp_path)
    study.series("first", **T2W)
    repeat = study.images("repeat", **T2W)
    study.save(repeat)
    study.series("t1 a", **T1W)
    study.series("t1 b", **T1W)
    assert chosen(study) == {"t2w": ["first", "repeat"], "t1w": ["t1 a", "t1 b"]}
    assert chosen(study, {repeat[0].SeriesInstanceUID})["t2w"] == ["repeat"]


def test_a_steep_oblique_is_not_dropped_for_the_overview(tmp_path):
    study = Study(tmp_path)
    study.series("T2 pelvis", on=OVERVIEW, **T2W)
    study.series("T2 HR", on=grid((4, 16, 16), turn=(55, 0, 0)), **T2W)
    sagittal = study.images("T2 sag", on=SAGITTAL, **T2W)
    study.save(sagittal)
    assert chosen(study) == {"t2w": ["T2 HR"]}
    assert chosen(study, {sagittal[0].SeriesInstanceUID}) == {"t2w": ["T2 sag"]}


def test_separate_series_are_joined_by_b_value_and_around_contrast(tmp_path):
    study = Study(tmp_path, vendor="ge")
    study.series("DWI low", b_values=[0], **EPI)
    study.series("DWI high", b_values=[1000], **EPI)
    study.series("AX LAVA pre", **GRADIENT)
    study.series("AX LAVA +C", **GRADIENT)
    assert chosen(study) == {"dwi": ["DWI low + DWI high"], "t1w": ["AX LAVA pre"], "dce": ["AX LAVA pre + AX LAVA +C"]}


def test_a_lone_enhanced_image_is_not_the_t1w(tmp_path):
    study = Study(tmp_path)
    study.series("t2", **T2W)
    study.series("t1_tse_tra", **T1W, ContrastBolusAgent="gadobutrol")
    assert chosen(study) == {"t2w": ["t2"], "dce2": ["t1_tse_tra"]}
