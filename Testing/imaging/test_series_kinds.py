import pytest

from rectal_radiomics.imaging.series_kinds import Traits, sequence_of
from rectal_radiomics.imaging.visits import is_visit_folder, visit_named, visits_by_date


@pytest.mark.parametrize(
    ("sequence", "names"),
    [
        ("t2w", ["5: t2_tse_tra_obl", "Ax T2 thin FRFSE", "T2W_TSE_ax", "P01_T2WI", "t2 post", "t2_corrected"]),
        ("adc", ["ep2d_diff_tra_ADC", "ADC (10^-6 mm²/s)", "Apparent Diffusion Coefficient (mm2/s)", "dADC"]),
        ("adc", ["ADC map", "dSSh_DWI SENSE"]),
        ("dwi", ["resolve_diff_b50_800_tra_p2", "OAx DWI 1000"]),
        ("dce", ["t1_vibe_fs_tra_p4_dyn", "WATER: Ax LAVA Flex Dyn C+", "dyn_eTHRIVE", "dce10"]),
        ("t1w", ["t1_tse_tra", "AX LAVA pre", "T1 post treatment"]),
        ("", ["t2_tse_sag", "t2_haste_tra", "ep2d_diff_CALC_BVAL", "dyn_SUB", "t2_mask", "T1 post", "Ax T1 C+"]),
        ("", ["Exponential Apparent Diffusion Coefficient", "t2_stir_tra", "Volume", "t2_tse_cor", "sB0"]),
        ("", ["t2_tse_tra_fs", "T2W_SPAIR_ax", "T2 map", "T2map", "FAT: Ax LAVA Flex"]),
    ],
)
def test_bare_names(sequence, names):
    assert {name: sequence_of(Traits(name)) for name in names} == dict.fromkeys(names, sequence)


def test_several_t1w_volumes_are_dce():
    assert sequence_of(Traits("t1_vibe", volumes=4)) == "dce"


def test_visits_by_name():
    assert visit_named("t2 restaging", "baseline") == "post"
    assert visit_named("dyn post", "baseline", sequence="dce") == "pre"
    assert visit_named("t2 posterior", "P1") == ""
    assert is_visit_folder("Pre-treatment") and not is_visit_folder("P1 pre")


@pytest.mark.parametrize(
    ("dates", "visits"),
    [
        ([""], ("pre",)),
        (["20200110", "20200401"], ("pre", "post")),
        (["20200110", "20200210", "20200401"], ("pre", "mid", "post")),
        (["20200110", "20200112"], ()),
        (["", "20200112"], ()),
        (["20200110", "20200210", "20200401", "20210101"], ()),
    ],
)
def test_visits(dates, visits):
    found = visits_by_date(dates)
    assert found.names == visits and bool(found.obstacle) != bool(visits)


@pytest.mark.parametrize(
    ("component", "names"),
    [
        ("fat", ["T1 Dixon fat", "FAT: Ax LAVA Flex", "t1_vibe_dixon_tra_F", "mDIXON F", "Ax T1 fat only"]),
        ("fraction", ["t1_vibe_q-dixon_FF", "FatFrac: IDEAL IQ", "PDFF", "mDIXON-Quant FF"]),
        ("map", ["R2*: IDEAL IQ", "mDIXON-Quant T2star"]),
        ("opposed-phase", ["OutPhase: LAVA Flex", "t1_vibe_dixon_opp", "T1 out of phase", "mDIXON OP"]),
        ("in-phase", ["InPhase: LAVA Flex", "t1_vibe_dixon_in", "mDIXON IP"]),
        ("", ["T1 fat sat", "T2 no fat", "T1 Dixon water", "T1 fat-suppressed", "Dixon water-fat", "t1_vibe_dixon_W"]),
    ],
)
def test_the_images_of_a_dixon_scan_by_their_names(component, names):
    assert [Traits(name).component for name in names] == [component] * len(names)


def test_a_name_that_denies_fat_suppression():
    names = ("T2 no FS", "T2 non-fatsat", "T2 without fat suppression", "T2 fat suppressed")
    assert [Traits(name).fat_suppressed for name in names] == [False, False, False, True]
