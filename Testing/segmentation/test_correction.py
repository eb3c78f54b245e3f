import numpy as np
import pytest
from scipy import ndimage

from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.correction import REACH_MM, correct_regions
from support.marks import clicks, dice, lines, marks_on, volumes_on
from support.volumes import ball, grid, noise

ON = grid((15, 90, 90))
BODY = ball(ON, 15).array
LOBE = ball(ON, 9, (19, 0, 0)).array & ~BODY
DOT = clicks([(7, 44, 65)], ON.shape)
FAT = ball(ON, 36).array


def showing(tumour):
    return Volume(noise(ON).array * np.where(tumour, 0.5, 1), ON)


def correct(image, draft, regions=("tumour",), **arrays):
    found = correct_regions(image, volumes_on(image, draft), marks_on(image, **arrays), regions, {})
    return {region: mask.array for region, mask in found.items()}


@pytest.mark.parametrize("segment", ["seeds", "tumour"])
def test_a_dot_adds_a_missed_lobe_and_takes_it_from_the_fat(segment):
    found = correct(showing(BODY | LOBE), {"tumour": BODY, "mesorectum": FAT & ~BODY}, **{segment: DOT})
    assert found["tumour"][BODY].all()
    assert dice(found["tumour"] & ~BODY, LOBE) > 0.8
    assert np.array_equal(found["mesorectum"], FAT & ~found["tumour"])


def test_a_dot_removes_a_leak_and_gives_it_to_the_fat():
    draft = {"tumour": BODY | LOBE, "mesorectum": FAT & ~BODY & ~LOBE}
    found = correct(showing(BODY), draft, excluded={"tumour": DOT})
    assert found["tumour"][LOBE].mean() < 0.2
    assert found["tumour"][BODY].mean() > 0.99
    assert np.array_equal(found["mesorectum"], FAT & ~found["tumour"])


def test_a_dot_removes_a_whole_false_piece_and_leaves_another():
    false, other = ball(ON, 7, (32, 0, 0)).array, ball(ON, 4, (-30, 0, 0)).array
    everything = BODY | false | other
    found = correct(showing(everything), {"tumour": everything}, excluded={"tumour": clicks([(7, 44, 80)], ON.shape)})
    assert np.array_equal(found["tumour"], BODY | other)


def test_with_nothing_to_follow_the_draft_changes_only_beside_the_stroke():
    found = correct(noise(ON), {"tumour": BODY}, seeds=DOT)["tumour"]
    distance = ndimage.distance_transform_edt(~DOT, ON.spacing)
    assert found[DOT].all()
    assert distance[found != BODY].max() < REACH_MM / 2


def test_a_redrawn_slice_is_final_and_its_neighbours_follow():
    redrawn = BODY & (np.arange(15) == 7)[:, None, None]
    found = correct(showing(BODY), {"tumour": BODY | LOBE}, tumour=lines(redrawn))["tumour"]
    assert np.array_equal(found[7], BODY[7])
    assert found[LOBE].mean() < 0.2
    assert found[BODY].mean() > 0.96  # the rim that touched the lobe goes with it


def test_the_fat_spreads_up_to_the_tumour_and_no_further():
    draft = {"tumour": BODY, "mesorectum": FAT & ~BODY & ~LOBE}
    found = correct(noise(ON), draft, regions=["mesorectum"], mesorectum=DOT)
    assert np.array_equal(found["tumour"], BODY)
    assert found["mesorectum"][LOBE].sum() > 5 * DOT.sum()
