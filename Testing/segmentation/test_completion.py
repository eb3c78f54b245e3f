import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from rectal_radiomics import InputError
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.volume import Volume
from support.marks import (
    clicks,
    complete,
    completion,
    dice,
    lines,
    lumen_clicks,
    outlines,
    shaky,
    slices_at,
    solid,
    strokes,
)
from support.prostatex_marks import LUMEN, fascia_discs
from support.visits import synthetic_scan
from support.volumes import ball, constant, grid, noise, positions, stored_as

PIXEL = 0.75


@pytest.mark.parametrize(
    ("image", "mask", "least"),
    [
        ("ibsi/sarcoma/nifti/STS_001/MR_T1_image", "ibsi/sarcoma/nifti/STS_001/MR_T1_mask", 0.92),
        ("ibsi/sarcoma/nifti/STS_030/MR_T1_image", "ibsi/sarcoma/nifti/STS_030/MR_T1_mask", 0.81),
        ("prostatex/nifti/ProstateX-0000/t2w", "prostatex/masks/ProstateX-0000-gland", 0.93),
    ],
)
def test_three_outlines_of_a_real_mask(shared_data, image, mask, least):
    truth = read_volume(shared_data / f"{mask}.nii.gz").array > 0
    found = complete(read_volume(shared_data / f"{image}.nii.gz"), tumour=outlines(truth))["tumour"]
    assert dice(found, truth) > least


def test_a_small_faint_lesions_outlines_are_not_taken_for_strokes(shared_data):
    lesion = read_volume(shared_data / "prostatex/masks/ProstateX-0000-lesion.nii.gz").array > 0
    image = read_volume(shared_data / "prostatex/nifti/ProstateX-0000/t2w.nii.gz")
    assert np.array_equal(complete(image, tumour=lesion)["tumour"], lesion)
    largest = lesion & (np.arange(len(lesion)) == 9)[:, None, None]
    assert complete(image, tumour=largest)["tumour"].sum() < 2.5 * lesion.sum()


@pytest.mark.parametrize("case", LUMEN)
def test_the_real_rectum_holds_its_gas_and_no_fat_and_the_mesorectum_is_fat(shared_data, case):
    image = read_volume(shared_data / f"prostatex/nifti/ProstateX-{case}/t2w.nii.gz")
    shape = image.grid.shape
    found = complete(image, rectum=clicks(LUMEN[case], shape), mesorectum=lines(fascia_discs(case, shape)))
    for plane, rectum, fat in zip(image.array, found["rectum"], found["mesorectum"], strict=True):
        if fat.any():
            smooth, level = ndimage.gaussian_filter(plane.astype(float), 1.5), np.percentile(plane[fat], 75)
            assert (smooth[rectum] > 0.8 * level).mean() < 0.03
            assert (smooth[fat] < 0.15 * level).mean() < 0.01
    lowest = found["rectum"][LUMEN[case][0][0]]
    assert lowest.sum() * image.grid.spacing[1] ** 2 < np.pi * 17**2  # with the levator, its radius is over 20 mm


@pytest.mark.parametrize("number", [1, 3])
def test_shaky_marks_on_synthetic_patients(number):
    image, truth = synthetic_scan(number)
    rng = np.random.default_rng(number)
    marks = {
        "tumour": shaky(outlines(truth["tumour"]), PIXEL, rng),
        "rectum": lumen_clicks(truth["bowel"], PIXEL, rng),
        "mesorectum": lines(shaky(outlines(truth["envelope"]), PIXEL, rng, 1.5)),
    }
    found = complete(image, **marks)
    assert dice(found["tumour"], truth["tumour"]) > 0.85
    assert dice(found["rectum"], truth["rectum"]) > 0.85
    assert dice(found["mesorectum"], truth["mesorectum"]) > 0.90
    assert all(found[name][mask].all() for name, mask in marks.items())
    assert not (np.sum(list(found.values()), axis=0) > 1)[np.sum(list(marks.values()), axis=0) < 2].any()


def open_brushed_line(mask):
    marks = ndimage.binary_dilation(lines(outlines(mask)), np.ones((1, 2, 2)))
    row, column = np.argwhere(marks)[0, 1:]
    marks[:, row : row + 12, column : column + 2] = False
    return marks


TUMOUR_STYLES = {
    "lines": lambda mask: lines(outlines(mask)),
    "brushed lines, not quite closed": open_brushed_line,
    "inner slices": lambda mask: outlines(mask, (0.2, 0.5, 0.8)),
    "one slice": lambda mask: outlines(mask, (0.5,)),
    "coronal outlines": lambda mask: outlines(mask.swapaxes(0, 1), (0.1, 0.5, 0.9)).swapaxes(0, 1),
}


@pytest.mark.parametrize("style", TUMOUR_STYLES)
def test_each_way_of_marking_a_tumour(style):
    image, truth = synthetic_scan(2)
    assert dice(complete(image, tumour=TUMOUR_STYLES[style](truth["tumour"]))["tumour"], truth["tumour"]) > 0.85


@pytest.mark.parametrize("style", ["disc", "ring", "open line"])
def test_each_way_of_marking_the_fascia_needs_no_clicks(style):
    image, truth = synthetic_scan(1)
    marks = outlines(truth["mesorectum" if style == "ring" else "envelope"])
    if style == "open line":
        marks = lines(marks)
        marks[:, :130, 100:125] = False
    found = complete(image, mesorectum=marks)["mesorectum"]
    assert dice(found, truth["mesorectum"]) > 0.92
    assert found[truth["rectum"]].mean() < 0.1
    assert style == "disc" or found[marks].all()


def test_finished_contours_come_back_unchanged():
    image, truth = synthetic_scan(3)
    found = complete(image, **{name: truth[name] for name in ("tumour", "rectum", "mesorectum")})
    assert all(np.array_equal(mask, truth[name]) for name, mask in found.items())


@pytest.fixture(scope="module")
def annular():
    """A sleeve of tumour around gas, in fat."""
    on = grid((13, 80, 80), (3, 0.8, 0.8))
    x, y, z = np.moveaxis(positions(on), -1, 0)
    gas, sleeve = np.hypot(x, y) < 6, (np.hypot(x, y) < 18) & (np.abs(z) < 14)
    signal = np.where(gas, 15, np.where(sleeve, 300, 800)) + np.random.default_rng(0).normal(0, 8, on.shape)
    return Volume(signal, on), sleeve & ~gas


@pytest.mark.parametrize("style", ["filled", "outer line", "both lines", "ring seed"])
def test_the_lumen_of_an_annular_tumour_is_left_out(annular, style):
    image, truth = annular
    drawn = outlines(truth)
    marks = {
        "filled": {"tumour": drawn},
        "outer line": {"tumour": lines(solid(drawn))},
        "both lines": {"tumour": lines(drawn)},
        "ring seed": {"seeds": strokes(truth, 0.8)},
    }
    found = complete(image, **marks[style])["tumour"]
    assert dice(found, truth) > 0.92
    assert not found[:, 36:44, 36:44].any()


def test_adc_shows_a_tumour_that_t2w_does_not():
    on = grid((16, 70, 70))
    tumour = ball(on, 13).array | ball(on, 9, (11, 0, 3)).array
    coarse = grid((20, 45, 45), (3, 2, 2), turn=(10, 0, 0))
    inside = ball(coarse, 13).array | ball(coarse, 9, (11, 0, 3)).array
    adc = Volume(noise(coarse, 1, 1500).array - 700 * inside, coarse)
    marks = strokes(tumour, 1.0)
    without, helped = (complete(noise(on), seeds=marks, others=others)["tumour"] for others in ({}, {"adc": adc}))
    assert dice(helped, tumour) > 0.85 > dice(without, tumour)
    with pytest.raises(InputError, match="outside adc"):
        complete(noise(on), seeds=marks, others={"adc": noise(grid(centre=(300, 0, 0)))})


def test_one_more_mark_corrects_more_than_its_own_voxels():
    on = grid((15, 70, 70))
    body, lobe = ball(on, 17).array, ball(on, 7, (19, 0, 9)).array
    image = Volume(noise(on).array * np.where(body | lobe, 0.5, 1), on)
    lobe &= ~body
    dot = clicks([(10, 34, 55)], on.shape)

    plain = complete(image, tumour=outlines(body))["tumour"]
    added = complete(image, tumour=outlines(body) | dot)["tumour"]
    assert added[lobe].sum() > max(0.7 * lobe.sum(), plain[lobe].sum() + 2 * dot.sum())
    assert added[body].mean() > 0.95

    inner = clicks([(9, 34, 45)], on.shape)
    removed = complete(image, tumour=outlines(body), excluded={"tumour": inner})["tumour"]
    assert plain[inner].all()
    assert not removed[inner].any()
    assert (plain & ~removed).sum() > 2 * inner.sum()


def test_the_suggested_slice_is_where_the_outlines_say_least():
    on = grid((25, 70, 70))
    body = ball(on, 20).array | ball(on, 12, (17, 0, 12)).array  # the lobe is on the upper slices
    image = Volume(noise(on).array * np.where(body, 0.5, 1), on)
    first = completion(image, tumour=outlines(body))
    suggested = first.next_outline
    _, middle, last = slices_at(body)
    assert suggested.axis == "k"
    assert middle < suggested.index < last
    assert on.to_index(suggested.place)[0] == pytest.approx(suggested.index, abs=0.01)
    assert body[tuple(np.rint(on.to_index(suggested.place)).astype(int))]

    turned = stored_as(image, (2, 0, 1), (1,))
    other_way = completion(turned, tumour=stored_as(image.with_array(outlines(body)), (2, 0, 1), (1,)).array)
    assert other_way.next_outline.place == pytest.approx(suggested.place)
    assert other_way.next_outline.axis == "j"
    assert completion(image, tumour=body).next_outline is None


def test_a_mark_in_the_stool_stops_strokes_from_leaking_into_it():
    image, truth = synthetic_scan(4, "post", seed=77)
    marks = strokes(truth["tumour"], PIXEL)
    leaked = complete(image, seeds=marks)["tumour"]
    stool = strokes(leaked & ~truth["tumour"], PIXEL, (0.5,))
    corrected = complete(image, seeds=marks, excluded={"tumour": stool})["tumour"]
    assert dice(corrected, truth["tumour"]) > dice(leaked, truth["tumour"]) + 0.1


@pytest.mark.parametrize("region", ["rectum", "mesorectum"])
def test_a_mark_moves_the_wall_or_the_fascia_around_it(region):
    image, truth = synthetic_scan(1)
    whole = truth["bowel" if region == "rectum" else "envelope"]
    marks = lumen_clicks(whole, PIXEL, np.random.default_rng(0)) if region == "rectum" else lines(outlines(whole))
    k = slices_at(whole, (0.8,))[0]
    row, column = np.argwhere(whole[k])[-1]
    within, beyond = (clicks([(k, row + step, column)], whole.shape) for step in (-4, 5))

    plain = complete(image, **{region: marks})[region]
    smaller = complete(image, excluded={region: within}, **{region: marks})[region]
    larger = complete(image, **{region: marks | beyond})[region]
    assert not smaller[within].any()
    assert (plain & ~smaller).sum() > 2 * within.sum()
    assert (larger & ~plain).sum() > 2 * beyond.sum()
    assert min(dice(smaller, plain), dice(larger, plain)) > 0.95


@pytest.mark.parametrize("change", ["gel", "fluid level", "shading", "normalised"])
def test_the_wall_is_found_whatever_the_lumen_coil_or_scale(change):
    image, truth = synthetic_scan(1)
    lumen = np.array([ndimage.distance_transform_edt(plane) > 8 for plane in truth["bowel"]]) & ~truth["tumour"]
    behind = np.indices(lumen.shape)[1] > np.argwhere(lumen)[:, 1].mean()
    signal = {
        "gel": np.where(lumen, 900, image.array),
        "fluid level": np.where(lumen, np.where(behind, 900, 25), image.array),
        "shading": image.array * np.exp(np.linspace(-2, 2, lumen.shape[1]))[:, None],
        "normalised": (image.array - image.array.mean()) / image.array.std(),
    }[change]
    marks = lumen_clicks(truth["bowel"], PIXEL, np.random.default_rng(0))
    if change == "fluid level":
        marks = ndimage.binary_dilation(marks, np.ones((1, 15, 1))) & lumen  # a stroke through gas and fluid
    assert dice(complete(image.with_array(signal), rectum=marks)["rectum"], truth["bowel"]) > 0.92


def test_clicks_down_one_sagittal_slice_give_the_rectum():
    on = grid((24, 100, 100), (3, 0.8, 0.8), turn=(0, 90, 0))
    x, y, z = np.moveaxis(positions(on), -1, 0)
    bowel = np.hypot(x, y - 0.2 * z) < 15
    image = Volume(noise(on).array * np.where(bowel, 0.3, 1), on)
    marks = (np.hypot(x - 1.5, y - 0.2 * z) < 1.4) & (np.abs(np.abs(z) - 30) < 1)
    assert dice(complete(image, rectum=marks)["rectum"], bowel & (np.abs(z) < 31)) > 0.95


def test_the_storage_order_changes_nothing():
    image, truth = synthetic_scan(1)
    marks = {"tumour": outlines(truth["tumour"]), "mesorectum": lines(outlines(truth["envelope"]))}

    def turned(array):
        return stored_as(image.with_array(array), (2, 0, 1), (0, 1))

    other_way = complete(turned(image.array), **{name: turned(mask).array for name, mask in marks.items()})
    for name, mask in complete(image, **marks).items():
        assert dice(other_way[name], turned(mask).array) > 0.999


DOTS = st.tuples(st.integers(0, 5), st.integers(0, 31), st.integers(0, 31))


@given(st.sampled_from(["tumour", "rectum", "mesorectum"]), st.lists(DOTS, min_size=1, max_size=4), st.integers(0, 12))
def test_any_marks_are_kept_or_refused_in_words(region, points, radius):
    image = noise(grid((6, 32, 32), (4, 1.5, 1.5)))
    marks = clicks(points, image.grid.shape, radius)
    marks = lines(marks) if region == "mesorectum" else marks
    try:
        assert complete(image, **{region: marks})[region][marks].all()
    except InputError as error:
        assert region != "tumour"
        assert "slice" in str(error)


def test_a_single_slice_is_enough_for_a_stroke():
    on = grid((1, 50, 50))
    disc = ball(on, 9).array
    image = Volume(noise(on).array * np.where(disc, 0.5, 1), on)
    assert dice(complete(image, seeds=clicks([(0, 25, 25)], on.shape))["tumour"], disc) > 0.9


def test_a_blank_image_is_refused():
    with pytest.raises(InputError, match="blank"):
        complete(constant(grid(), 7), tumour=outlines(ball(grid(), 10).array))
