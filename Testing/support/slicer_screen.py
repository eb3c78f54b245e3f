"""Runs inside Slicer: what the checks read of the patient and the worklist on screen."""

from pathlib import Path

from support import slicer_driver as user
from support.slicer_driver import answering, click, find, pause, state, tab, text

HOME = Path.cwd()
STUDY = HOME / "study"


def result():
    from RectalRadiomicsLib.scene.prediction.results import currentResult

    return currentResult(state())


def regions(visit="pre"):
    from RectalRadiomicsLib.scene.contours.regions import drawnRegions

    return drawnRegions(state().visits[visit])


def erase(region, visit="pre"):
    segmentation = state().visits[visit].segmentation.GetSegmentation()
    segmentation.ClearSegment(segmentation.GetSegmentIdBySegmentName(region.capitalize()))
    pause()


def dice(first, second):
    from rectal_radiomics.imaging.grids import carry_mask

    return 2 * (carry_mask(first, second.grid).array & second.array).sum() / (first.array.sum() + second.array.sum())


def shows_a_probability():
    return "%" in text("resultHeading") and find("nomogram").drawn[1] is not None


def truth(patient, visit):
    from rectal_radiomics.imaging.regions import read_regions
    from RectalRadiomicsLib.scene.nodes.segments import cropped

    (file,) = STUDY.rglob(f"{patient}/{visit}/regions.seg.nrrd")
    return {name: cropped(mask) for name, mask in read_regions(file).items()}


def listed():
    """The worklist's lines, as the reader sees them."""
    tree = user.usable("worklist")
    lines = map(tree.topLevelItem, range(tree.topLevelItemCount))
    return [[line.text(column) for column in range(tree.columnCount)] for line in lines]


def open_table(path):
    tab("Cohort")
    answering(path)
    click("openTable")
