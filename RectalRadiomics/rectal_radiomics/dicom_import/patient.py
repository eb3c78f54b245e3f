"""Sorting and converting all that was found of one patient."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from rectal_radiomics.dicom_import.choice import choose
from rectal_radiomics.dicom_import.contours import Drawing, place_contours
from rectal_radiomics.dicom_import.examinations import Examination, examinations_of
from rectal_radiomics.dicom_import.images import Destination, place_images, place_view
from rectal_radiomics.dicom_import.outcome import Line, Outcome, Sorted, problem, question
from rectal_radiomics.dicom_import.survey import Folder
from rectal_radiomics.dicom_import.views import views_in
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.contours import Contours
from rectal_radiomics.imaging.dicom.copies import without_copies
from rectal_radiomics.imaging.dicom.stacks import Stack
from rectal_radiomics.imaging.visits import iso_date, visits_by_date


def sort_patient(folder: Folder, out: Path) -> Outcome:
    to = Destination(out, folder.identity)
    outcome = Outcome(folder.identity.id)
    if folder.identity.note:
        remedy = "find the patient by the study UID in import.txt, and type an ID of your own."
        outcome.findings.append(question("alias", folder.identity.note, remedy))
    for series in folder.unreadable:
        outcome.findings.append(problem("damaged", f"no file of series {series.number} is whole", "export it again."))
    stacks, originals = without_copies(folder.stacks)
    for copy, original in originals.items():
        outcome.lines.append(to.line(copy, "", f"a copy of series {original.series.number}"))
    examinations = examinations_of(stacks, folder.others)
    drawings = _by_examination(_drawings(folder, originals, outcome), examinations, to, outcome)
    usable = []
    for index, examination in enumerate(examinations):
        result = Sorted(iso_date(examination.date), examination.study_uid)
        has_roles = _sort_examination(examination, drawings[index], to, result)
        outcome.examinations.append(result)
        # A damaged examination keeps its place in the order, or the next would be taken for it.
        if has_roles or any(stack.damaged for stack in examination.stacks):
            usable.append(result)
    _name_visits(usable, folder, outcome)
    return outcome


def _sort_examination(examination: Examination, drawings: Sequence[Drawing], to: Destination, result: Sorted) -> bool:
    """Fill in the result, and say whether any series took a role."""
    contoured: set[str] = set()
    for drawing in drawings:
        contoured |= drawing.on_series
    choice = choose(examination.stacks, contoured)
    for role, candidates in choice.roles.items():
        place_images(role, candidates, to, result)
    if choice.roles:
        for column, stack in views_in(choice).items():
            place_view(column, stack, to, result)
            del choice.passed_over[stack]
        if "t2w" not in choice.roles:
            remedy = "if there is one, put its DICOM folder in the cell."
            result.findings.append(question("missing", "no axial T2w was recognised", remedy))
    place_contours(drawings, examination.stacks, choice.roles, to, result)
    result.lines += [to.line(stack, "", reason) for stack, reason in choice.passed_over.items()]
    for series in examination.others:
        description = to.identity.scrub(series.description)
        result.lines.append(Line(series.number, description, "", "a screenshot, report or other object"))
    return bool(choice.roles)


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


def _drawings(folder: Folder, originals: Mapping[Stack, Stack], outcome: Outcome) -> list[Drawing]:
    """Each contour file once."""
    original_uids = {copy.series.uid: original.series.uid for copy, original in originals.items()}
    drawings: dict[tuple[bytes, frozenset[str]], Drawing] = {}
    for file in folder.contours:
        try:
            contours = Contours(file.path, f"{file.series.modality} {file.series.number}")
            digest = contours.digest
        except InputError as error:
            outcome.findings.append(problem(error.kind, error.cause, error.remedy))
            continue
        on_series = frozenset(original_uids.get(uid, uid) for uid in contours.source.series_uids)
        drawings.setdefault((digest, on_series or frozenset(contours.frame_uids)), Drawing(file, contours, on_series))
    return list(drawings.values())


def _by_examination(
    drawings: Sequence[Drawing], examinations: Sequence[Examination], to: Destination, outcome: Outcome
) -> dict[int, list[Drawing]]:
    by_index = defaultdict(list)
    for drawing in drawings:
        fits = [drawing.fit(examination.stacks) for examination in examinations]
        if any(fits) and fits.count(max(fits)) == 1:
            by_index[fits.index(max(fits))].append(drawing)
        else:
            series = drawing.file.series
            reason = f"{series.modality} that was not drawn on one of these examinations"
            outcome.lines.append(Line(series.number, to.identity.scrub(series.description), "", reason))
    return by_index
