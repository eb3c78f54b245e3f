import subprocess
import sys

import numpy as np
import pytest

import rectal_radiomics
from rectal_radiomics import InputError
from rectal_radiomics.cli.main import main
from rectal_radiomics.findings import Refusal
from rectal_radiomics.imaging.contour_states import STATE_TAG, recorded_state
from rectal_radiomics.imaging.grids import bounding_box, crop
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import moved
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
from support.marks import clicks, dice, lines, lumen_clicks, outlines, strokes, volumes_on
from support.visits import later_visit, synthetic_scan
from support.volumes import noise

IMAGE, TRUTH = synthetic_scan(1)
TUMOUR, FASCIA = outlines(TRUTH["tumour"]), lines(outlines(TRUTH["envelope"]))
LUMEN = lumen_clicks(TRUTH["bowel"], 0.75, np.random.default_rng(0)) & ~TUMOUR
NOTHING = np.zeros_like(TUMOUR)
CORNER = clicks([(int(np.argwhere(FASCIA)[0, 0]), 10, 10)], TUMOUR.shape)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_volume(IMAGE, "t2w.nrrd", compress=False)
    return tmp_path


def save(segments, on=IMAGE):
    write_segmentation({name: on.with_array(mask) for name, mask in segments.items()}, "marks.seg.nrrd")


def segments_in(path):
    return {segment.name: segment.mask().array for segment in read_segments(path, list)}


def test_named_segments_keep_their_names_and_others_are_copied(folder):
    marks = {"GTV": TUMOUR, "Node": CORNER, "MRF": FASCIA, "Not tumour": LUMEN, "Rectum": NOTHING}
    box = bounding_box(np.any(list(marks.values()), axis=0))  # Slicer crops what it saves
    save({name: mask[box] for name, mask in marks.items()}, crop(IMAGE, box))
    result = rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd")

    found = segments_in(folder / "out.seg.nrrd")
    assert list(found) == ["GTV", "Node", "Mesorectum", "Rectum"]
    assert np.array_equal(found["Node"], CORNER)
    assert dice(found["GTV"], TRUTH["tumour"]) > 0.9
    assert dice(read_regions("out.seg.nrrd")["mesorectum"].array, TRUTH["mesorectum"]) > 0.9
    assert result.volumes_ml["tumour"] == pytest.approx(found["GTV"].sum() * 0.75 * 0.75 * 4 / 1000)


def test_a_label_map_gives_a_label_map():
    labels = np.select([TUMOUR, FASCIA, LUMEN, CORNER], [1, 2, 3, 4]).astype(np.uint8)
    write_volume(IMAGE.with_array(labels), "marks.nii.gz")
    assert main(["segment", "t2w.nrrd", "--marks", "marks.nii.gz", "--out", "out.nii.gz"]) == 0
    found = read_volume("out.nii.gz").array
    assert np.array_equal(found[labels > 0], labels[labels > 0] % 4)
    for value, region in enumerate(("tumour", "mesorectum", "rectum"), 1):
        assert dice(found == value, TRUTH[region]) > 0.88


def test_only_the_regions_asked_for_change(folder):
    save({"Tumour": TUMOUR, "Rectum": LUMEN})
    write_frames(
        [IMAGE.with_array(IMAGE.array + rise * TRUTH["tumour"]) for rise in (0, 200, 300)], "dce.nrrd", compress=False
    )
    rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd", regions="tumor", dce="dce.nrrd")
    found = segments_in(folder / "out.seg.nrrd")
    assert np.array_equal(found["Rectum"], LUMEN)
    assert dice(found["Tumour"], TRUTH["tumour"]) > 0.93


@pytest.mark.parametrize(("name", "flags"), [("Tumour seed", []), ("tumor_seeds", []), ("Tumour", ["--seeds"])])
def test_seeds_are_named_or_flagged(folder, name, flags):
    save({name: strokes(TRUTH["tumour"], 0.75)})
    assert main(["segment", "t2w.nrrd", "--marks", "marks.seg.nrrd", "--out", "out.seg.nrrd", *flags]) == 0
    found = segments_in(folder / "out.seg.nrrd")
    assert list(found) == ["Tumour"]
    assert dice(found["Tumour"], TRUTH["tumour"]) > 0.85


def test_the_summary_names_the_next_slice_and_what_extract_would_stop_at():
    save({"Tumour": TUMOUR | clicks([(int(np.argwhere(TUMOUR)[0, 0]), 60, 60)], TUMOUR.shape)})
    result = rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd")
    assert TRUTH["tumour"][result.next_outline.index].any()
    assert not TUMOUR[result.next_outline.index].any()
    assert f"slice k = {result.next_outline.index}" in result.summary
    assert [(finding.key, finding.severity) for finding in result.findings] == [("stray:tumour", "warning")]
    assert recorded_state(result.path) == "approved"


@pytest.mark.parametrize("one_file", [False, True])
def test_a_corrected_draft_stays_a_draft_with_its_other_segments(folder, one_file):
    row, column = np.argwhere(TRUTH["mesorectum"][9])[0]
    false = clicks([(9, row, column)], TUMOUR.shape, 5) & ~TRUTH["tumour"]
    draft = {"GTV": TRUTH["tumour"] | false, "Node": CORNER}
    marks, options = {"Not tumour": clicks([(9, row, column)], TUMOUR.shape, 1)}, {"draft": "draft.seg.nrrd"}
    write_segmentation(volumes_on(IMAGE, draft), "draft.seg.nrrd")
    save(marks)
    if one_file:
        write_segmentation(volumes_on(IMAGE, draft | marks), "marks.seg.nrrd", tags={STATE_TAG: "draft"})
        options = {}
    result = rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd", **options)
    found = segments_in(folder / "out.seg.nrrd")
    assert list(found) == ["GTV", "Node"]
    assert np.array_equal(found["GTV"], TRUTH["tumour"])
    assert recorded_state(result.path) == "draft"


def test_a_tumour_outlined_anew_in_a_draft_is_completed_and_the_fat_gives_way(folder):
    fat = TRUTH["mesorectum"] | TRUTH["tumour"]
    write_segmentation(
        volumes_on(IMAGE, {"Tumour": TUMOUR, "Mesorectum": fat}), "marks.seg.nrrd", tags={STATE_TAG: "draft"}
    )
    result = rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd")
    found = segments_in(folder / "out.seg.nrrd")
    assert dice(found["Tumour"], TRUTH["tumour"]) > 0.9
    assert np.array_equal(found["Mesorectum"], fat & ~found["Tumour"])
    assert result.draft


def test_another_patients_marks_stop_it_until_they_are_accepted(folder):
    write_volume(IMAGE, "t2w.nrrd", compress=False, source=Source(patient_id="A"))
    write_segmentation(volumes_on(IMAGE, {"Tumour": TUMOUR}), "marks.seg.nrrd", source=Source(patient_id="B"))
    with pytest.raises(Refusal, match="--accept other-patient:tumour") as refusal:
        rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd")
    assert not (folder / "out.seg.nrrd").exists()
    result = rectal_radiomics.segment(
        "t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd", accept=refusal.value.findings[0].key
    )
    assert [finding.accepted for finding in result.findings] == [True]


@pytest.mark.parametrize(
    ("source", "marks", "kind"),
    [
        (Source(modality="CT"), {"Tumour": TUMOUR}, "modality"),
        (Source(modality="MR", sequence="t1w"), {"Rectum": LUMEN}, "wrong-sequence"),
    ],
)
def test_the_wrong_kind_of_image_is_refused(source, marks, kind):
    write_volume(IMAGE, "t2w.nrrd", compress=False, source=source)
    save(marks)
    with pytest.raises(Refusal) as refusal:
        rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd")
    assert refusal.value.kind == kind


def test_a_contour_in_the_way_is_kept_and_its_own_result_replaced(folder):
    save({"Tumour": TRUTH["tumour"]})
    (folder / "out.seg.nrrd").write_bytes(b"drawn by hand")
    first, second = (rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", "out.seg.nrrd") for _ in range(2))
    assert (first.set_aside[0].file / "out.seg.nrrd").read_bytes() == b"drawn by hand"
    assert not second.set_aside


def shifted(mm):
    motion = np.eye(4)
    motion[:3, 3] = mm * IMAGE.grid.directions[:, 0]
    return moved(IMAGE, motion)


@pytest.mark.parametrize(
    ("marks", "on", "options", "words"),
    [
        ({"Tumour": NOTHING, "Background": LUMEN}, IMAGE, {}, "has no marks"),
        ({"Segment_1": TUMOUR}, IMAGE, {}, "has no marks"),
        ({"Tumour": TUMOUR, "Exclude": TRUTH["tumour"]}, IMAGE, {}, "both as tumour and as not tumour"),
        ({"Tumour": TUMOUR, "Mesorectum": TUMOUR}, IMAGE, {}, "same place"),
        ({"Tumour": TUMOUR, "GTV": CORNER}, IMAGE, {}, "name the same thing"),
        ({"Mesorectum": FASCIA, "Rectum": CORNER}, IMAGE, {}, "outside the outline"),
        ({"Tumour": TUMOUR}, shifted(400), {}, 'All of "Tumour" .* lies outside'),
        ({"Tumour": TUMOUR}, shifted(40), {}, 'Part of "Tumour" .* lies outside'),
        ({"Rectum": CORNER}, IMAGE, {}, "one slice only"),
        ({"Mesorectum": LUMEN}, IMAGE, {}, "outlined on fewer than two"),
        ({"Tumour": TUMOUR}, IMAGE, {"regions": ["rectum"]}, "no marks for the rectum"),
        ({"Tumour": TUMOUR}, IMAGE, {"regions": "liver"}, "not a region"),
        ({"Tumour": TUMOUR}, IMAGE, {"out": "marks.seg.nrrd"}, "one of the inputs"),
        ({"Tumour": TUMOUR}, IMAGE, {"out": "./t2w.nrrd"}, "one of the inputs"),
        ({"Tumour": TUMOUR}, IMAGE, {"out": "out.png"}, "does not name a segmentation"),
        ({"Tumour": TUMOUR, "Node": CORNER}, IMAGE, {"out": "out.nii"}, "lose the other segments"),
    ],
)
def test_bad_marks_are_refused_and_nothing_changes(folder, marks, on, options, words):
    save(marks, on)
    (folder / "out.seg.nrrd").write_bytes(b"an earlier result")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match=words):
        rectal_radiomics.segment("t2w.nrrd", "marks.seg.nrrd", **{"out": "out.seg.nrrd", **options})
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_unknown_label_is_refused():
    write_volume(IMAGE.with_array(TUMOUR * np.uint8(7)), "marks.nrrd")
    with pytest.raises(InputError, match="label 7"):
        rectal_radiomics.segment("t2w.nrrd", "marks.nrrd", "out.nrrd")


def test_a_correction_imports_nothing_slow():
    save({"Tumour": TUMOUR, "Mesorectum": FASCIA})
    script = (
        "import sys, rectal_radiomics; rectal_radiomics.segment('t2w.nrrd', 'marks.seg.nrrd', 'out.seg.nrrd');"
        "print(*sorted({'scipy', 'skimage', 'pydicom', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_contours_are_carried_to_the_second_visit_wherever_the_table_was():
    later, after = synthetic_scan(1, "post")
    table = np.eye(4)
    table[:3, 3] = 40, -90, 250
    write_volume(moved(later, table), "later.nrrd", compress=False)
    save({name: TRUTH[name] for name in ("tumour", "mesorectum", "rectum")})
    result = rectal_radiomics.segment("later.nrrd", "marks.seg.nrrd", "out.seg.nrrd", from_image="t2w.nrrd")
    found = read_regions("out.seg.nrrd")
    assert dice(found["mesorectum"].array, after["mesorectum"]) > 0.9
    assert after["bowel"][found["tumour"].array].mean() > 0.85
    assert "draft" in result.summary
    assert recorded_state(result.path) == "draft"


def test_a_real_contour_follows_a_known_motion(shared_data):
    earlier, gland = (
        shared_data / "prostatex" / f"{name}.nii.gz"
        for name in ("nifti/ProstateX-0000/t2w", "masks/ProstateX-0000-gland")
    )
    later, expected = later_visit(read_volume(earlier), read_volume(gland).array > 0, np.random.default_rng(1))
    write_volume(later, "later.nrrd", compress=False)
    rectal_radiomics.segment("later.nrrd", gland, "out.nrrd", from_image=earlier)
    assert dice(read_volume("out.nrrd").array == 1, expected) > 0.95


def test_scans_that_do_not_match_are_refused(folder):
    write_volume(noise(IMAGE.grid), "later.nrrd", compress=False)
    save({"Tumour": TRUTH["tumour"]})
    with pytest.raises(InputError, match="could not be matched"):
        rectal_radiomics.segment("later.nrrd", "marks.seg.nrrd", "out.seg.nrrd", from_image="t2w.nrrd")
    assert not (folder / "out.seg.nrrd").exists()
