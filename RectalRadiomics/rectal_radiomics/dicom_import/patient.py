"""Sorting and converting all that was found of one patient."""

from pathlib import Path

from rectal_radiomics.dicom_import.choice import choose
from rectal_radiomics.dicom_import.contours import Drawing, place_contours
from rectal_radiomics.dicom_import.images import Destination, place_images
from rectal_radiomics.dicom_import.outcome import Line, Outcome, Sorted, problem, question
from rectal_radiomics.dicom_import.survey import Folder
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.contours import drawn_on
from rectal_radiomics.imaging.visits import read_date, visits_by_date


def sort_patient(folder: Folder, out: Path) -> Outcome:
    identity, to = folder.identity, Destination(out, folder.identity)
    outcome = Outcome(identity.id)
    if identity.note:
        remedy = "find the patient by the study UID in import.txt, and type an ID of your own."
        outcome.findings.append(question("alias", identity.note, remedy))
    for series in folder.unreadable:
        outcome.findings.append(problem("damaged", f"no file of series {series.number} is whole", "export it again."))
    drawings = _drawings(folder, outcome)
    usable = []
    for index, examination in enumerate(folder.examinations):
        own = drawings.get(index, [])
        choice = choose(examination.stacks, {uid for drawing in own for uid in drawing.on_series})
        result = Sorted(str(read_date(examination.date) or ""), examination.study_uid)
        for role, candidates in choice.roles.items():
            place_images(role, candidates, to, result)
        if choice.roles and "t2w" not in choice.roles:
            remedy = "if there is one, put its DICOM folder in the cell."
            result.findings.append(question("missing", "no axial T2w was recognised", remedy))
        place_contours(own, examination.stacks, choice.roles, to, result)
        passed = [(stack.series, reason) for stack, reason in choice.passed_over.items()]
        passed += [(series, "a screenshot, report or other object") for series in examination.others]
        result.lines += [Line(series.number, identity.scrub(series.description), "", why) for series, why in passed]
        outcome.examinations.append(result)
        # A damaged examination keeps its place in the order, or the next would be taken for it.
        if choice.roles or any(stack.damaged for stack in examination.stacks):
            usable.append(result)
    _name_visits(usable, folder, outcome)
    return outcome


def _name_visits(usable: list[Sorted], folder: Folder, outcome: Outcome) -> None:
    by_date = visits_by_date([result.date for result in usable])
    visits, obstacle = by_date.names, by_date.obstacle
    if {series.study_uid for series in folder.unreadable} - {result.study_uid for result in usable}:
        visits, obstacle = (), "one examination is unreadable"
    for result, visit in zip(usable, visits, strict=False):
        result.visit = visit
    if not usable:
        cause = "no axial T2w, T1w, DWI or DCE series was recognised"
        outcome.findings.append(problem("missing", cause, "name the folders in the table yourself."))
    elif obstacle:
        remedy = "copy the rows that you want from undecided.csv, with pre, mid or post in place of each date."
        outcome.findings.append(question("unclear visits", f"the visits cannot be told, since {obstacle}", remedy))


def _drawings(folder: Folder, outcome: Outcome) -> dict[int, list[Drawing]]:
    """The contour files of each examination, by its index."""
    drawings: dict[int, list[Drawing]] = {}
    copies = set()
    for series, path in folder.contours:
        try:
            uid, on_series, on_frames = drawn_on(path, f"{series.modality} {series.number}")
        except InputError as error:
            outcome.findings.append(problem(error.kind, error.cause, error.remedy))
            continue
        if uid in copies:
            continue
        copies.add(uid)
        drawing = Drawing(series, path, on_series, on_frames)
        fits = [drawing.fit(examination.stacks) for examination in folder.examinations]
        if any(fits) and fits.count(max(fits)) == 1:
            drawings.setdefault(fits.index(max(fits)), []).append(drawing)
        else:
            reason = f"{series.modality} that was not drawn on one of these examinations"
            outcome.lines.append(Line(series.number, folder.identity.scrub(series.description), "", reason))
    return drawings
