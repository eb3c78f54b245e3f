"""A reader's day, with real mouse and key events."""

import csv
from pathlib import Path

import numpy as np
import qt
import slicer

from support import slicer_driver as user
from support.slicer_driver import choose, click, find, pause, state, tab, text
from support.slicer_screen import (
    STUDY,
    listed,
    open_table,
    truth,
)

UNREAD = STUDY / "unread/unread.csv"


def double_click(line):
    tree = user.usable("worklist")
    place = user.middle_of(tree.viewport(), tree.visualItemRect(tree.topLevelItem(line)).center())
    user.send("mousemove", *place, "click", "--repeat", 2, "--delay", 20, 1)
    user.wait_until(lambda: user.module().steps.tab == "segment", 30)


def check_ten_visits_take_their_marks_and_three_keys_each():
    open_table(UNREAD)
    user.type_in("reader", "AB")
    user.mouse_click("nextVisit")
    seen = []
    for number in range(10):
        seen.append((state().patient, state().shownVisit))
        user.actions.clear()
        masks = truth(*seen[-1])
        for region in ("tumour", "rectum", "mesorectum") if number == 0 else ("tumour",):
            if region != "tumour":
                user.key(region[0])
            if masks[region]:
                user.mark(region, masks[region], corners=8)
            else:
                user.mouse_click("completeResponse")
        user.settle()
        user.key("n")
        assert (state().patient, state().shownVisit) != seen[-1] or number == 9, (seen, user.module().logic.findings)
        assert len(user.actions) <= 3
    assert [visit for _, visit in seen] == ["pre", "post"] * 5
    assert {(line[2], line[3]) for line in listed()} == {("Approved", "AB")}
    assert all(float(line[4]) > 0 for line in listed()[::2])


def check_a_stroke_is_on_disk_without_being_asked_for():
    from RectalRadiomicsLib.scene.cohort.worklist import Worklist

    double_click(2)
    assert (text("contourState"), find("editor").activeEffect()) == ("Contours: approved", None)
    user.key("t")
    user.use_tool("Paint")
    tumour = truth(state().patient, "pre")["tumour"]
    stray = np.array(user.outline(tumour, 0)[0]) + np.array([40, 0, 0])
    stray -= user.millimetres_off(stray) * slicer.util.arrayFromVTKMatrix(user.slice_node().GetSliceToRAS())[:3, 2]
    user.stroke([stray])
    user.wait_until(lambda: Worklist(UNREAD).entries[state().patient, "pre"].state != "approved", 10)


def check_a_finding_stops_approval_opens_at_its_slice_and_can_be_accepted():
    patient, offset = state().patient, user.slice_node().GetSliceOffset()
    user.send("click", "--repeat", 3, "--delay", 1, 4)
    user.settle()
    user.key("n")
    assert state().patient == patient
    assert text("found.stray:tumour")
    assert abs(user.slice_node().GetSliceOffset() - offset) < 0.1
    user.mouse_click("found.stray:tumour.accept")
    user.key("n")
    assert listed()[2][2] == "Approved"
    assert listed()[2][-1].startswith("Accepted")
    assert [row["accept"] for row in csv.DictReader((UNREAD).open())][2].startswith("stray:tumour")


def check_loaded_contours_are_offered_and_never_lie_over_the_next_patient():
    double_click(0)
    loaded = slicer.util.loadSegmentation(str(STUDY / "SYN5-001/pre/regions.seg.nrrd"))
    pause(0.1)
    assert loaded.GetName() in text("looseContours")
    tab("Cohort")
    double_click(4)
    assert (loaded.GetDisplayNode().GetVisibility(), text("looseContours")) == (False, "")


def check_the_list_names_failed_patients_and_sorts_and_filters():
    open_table(STUDY / "faulty.csv")
    click("check")
    assert [line[-1] == "No errors" for line in listed()] == [True, False, True], listed()
    assert "lost.nrrd" in listed()[1][-1]
    header = find("worklist").header()
    title = qt.QPoint(header.sectionViewportPosition(4) + 20, header.height // 2)
    user.send("mousemove", *user.middle_of(header, title), "click", 1)
    volumes = [float(line[4] or -1) for line in listed()]
    assert volumes in (sorted(volumes), sorted(volumes, reverse=True))
    assert max(volumes) > 0
    choose("filter", "Stopped")
    assert [line[2] for line in listed()] == ["File missing"]
    choose("filter", "All")
    header.setSortIndicator(-1, qt.Qt.AscendingOrder)


def check_a_cohort_s_extraction_is_cancelled_and_taken_up_again():
    open_table(STUDY / "cohort.csv")
    click("extractCohort", wait=False)
    worker = user.module().steps.panels["cohort"].runner.job.worker
    user.wait_until(lambda: find("cohortProgress").maximum > 1 and find("cohortProgress").value > 1)
    children = Path(f"/proc/{worker.pid}/task").glob("*/children")
    processes = [worker.pid, *(int(pid) for file in children for pid in file.read_text().split())]
    click("cohortCancel")
    user.wait_until(lambda: all(map(user.ended, processes)), 5)
    click("extractCohort")
    assert "had not changed" in find("cohortSummary").text, text("cohortMessage")
    assert {line[-1] for line in listed()} == {"No errors"}


def check_a_second_reader_is_blind_and_is_compared_in_one_step():
    from RectalRadiomicsLib.scene.contours.regions import readySegment
    from RectalRadiomicsLib.scene.nodes.segments import setMask

    logic = user.module().logic
    user.unfold("secondReaderBox")
    user.type_in("secondReader", "CD")
    find("secondPatients").value = 8
    click("secondReading")
    assert {tuple(line[2:]) for line in listed()} == {("Not started", "CD", "", "", "")}, listed()
    for _ in range(8):
        visit = state().visits[logic.openNext().visit]
        assert not state().clinical
        tumour = truth(state().patient, "pre")["tumour"]
        tumour.array[0] = False  # This reader ends a slice sooner.
        setMask(visit.segmentation, readySegment(visit, "tumour"), tumour)
        logic.approve()
    pause(0.1)
    assert {line[3] for line in listed()} == {"CD"}
    click("compareReaders")
    assert "Dice" in text("cohortMessage"), text("cohortMessage")
