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
