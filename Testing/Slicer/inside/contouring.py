"""Marks, previews and drafts, on the synthetic patient."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from support import slicer_driver as user
from support.slicer_driver import choose, click, find, state, tab, text
from support.slicer_screen import (
    dice,
    erase,
    regions,
)


def check_a_seed_grows_into_a_tumour_that_stays_with_its_visit():
    from RectalRadiomicsLib.scene.contours.marks import removeStrokes
    from RectalRadiomicsLib.scene.contours.preview import previewedRegions
    from RectalRadiomicsLib.scene.contours.regions import readySegment
    from RectalRadiomicsLib.scene.nodes.segments import setMask

    truth = regions()["tumour"]
    erase("tumour")
    tab("Segment")
    click("seed")
    middle = len(truth.array) // 2
    deepest = np.unravel_index(distance_transform_edt(truth.array[middle]).argmax(), truth.array.shape[1:])
    user.stroke([truth.grid.to_patient([middle, *deepest]) * [-1, -1, 1]])
    user.settle()
    assert dice(previewedRegions(state().pre)["tumour"], truth) > 0.7
    tab("Predict")
    choose("visit", "After")
    assert not state().preview.GetDisplayNode().GetVisibility()
    choose("visit", "Before")
    tab("Segment")
    click("discard")
    removeStrokes(state().pre, "tumour")
    setMask(state().pre.segmentation, readySegment(state().pre, "tumour"), truth)


def check_three_outlines_become_a_tumour_with_correction_and_undo():
    truth = regions()["tumour"]
    erase("tumour")
    tab("Segment")
    user.mark("tumour", truth)
    user.settle()
    marks, first = regions()["tumour"], text("tumourVolume")
    assert text("contourState") == "Contours: preview"
    assert marks.array.any(axis=(1, 2)).sum() == 3

    click("nextOutline")
    assert (
        min(abs(user.millimetres_off(user.outline(truth, n)[0])) for n in np.flatnonzero(marks.array.any(axis=(1, 2))))
        > 1
    )
    click("exclude")
    user.stroke(user.outline(truth, len(truth.array) // 4)[:8])
    user.wait_until(lambda: text("tumourVolume") != first and find("apply").enabled, 30)
    tab("Predict")
    assert "Apply or discard" in text("needs")
    tab("Segment")
    click("apply")
    assert dice(regions()["tumour"], truth) > 0.8
    shared = dice(regions()["tumour"], marks) * (regions()["tumour"].array.sum() + marks.array.sum()) / 2
    assert round(shared) == marks.array.sum()
    click("UndoButton", wait=False)
    assert np.array_equal(regions()["tumour"].array, marks.array)
    user.settle()
    click("apply")
    assert dice(regions()["tumour"], truth) > 0.8


def check_clicks_become_a_rectum_and_outlines_a_mesorectum():
    truth = regions()
    for region in ("mesorectum", "rectum"):
        erase(region)
    for region in ("rectum", "mesorectum"):
        user.mouse_click(region)
        user.mark(region, truth[region])
    user.settle()
    user.mouse_click("approve")
    assert user.module().steps.tab == "predict", text("segmentMessage")
    for region in ("rectum", "mesorectum"):
        assert dice(regions()[region], truth[region]) > 0.6, region
    assert np.array_equal(regions()["tumour"].array, truth["tumour"].array)


def check_carried_contours_are_a_draft_until_they_are_approved():
    truth = regions("post")
    tab("Segment")
    choose("visit", "After")
    for region in ("tumour", "mesorectum"):
        erase(region, "post")
    assert text("tumourVolume") == "not drawn"
    click("completeResponse")
    assert text("tumourVolume") == "0.0 mL"
    click("carry")
    assert dice(regions("post")["mesorectum"], truth["mesorectum"]) > 0.6
    assert np.array_equal(regions("post")["rectum"].array, truth["rectum"].array)
    assert (text("tumourVolume"), text("contourState")) == ("0.0 mL", "Contours: draft")
    volume = text("mesorectumVolume")
    user.key("m")
    click("exclude")
    user.stroke(user.outline(truth["mesorectum"], len(truth["mesorectum"].array) // 2)[:5])
    user.settle()
    assert text("contourState") == "Contours: preview", text("segmentMessage")
    assert text("mesorectumVolume") != volume
    click("apply")
    tab("Predict")
    assert "are a draft" in text("needs")
    tab("Segment")
    click("approve")
