"""import: from a hospital's DICOM folders to a cohort table."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.dicom_import.outcome import Outcome
from rectal_radiomics.dicom_import.patient import sort_patient
from rectal_radiomics.dicom_import.record import record_text
from rectal_radiomics.dicom_import.survey import Folder, patients_in, read_headers
from rectal_radiomics.dicom_import.tables import headers_for, write_table
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Imported:
    cohort: Path | None
    """The table that was written; None if no examination could be placed."""
    record: Path
    questions: tuple[str, ...]
    """What was left for the user to decide."""
    summary: str
    problems: tuple[str, ...]


def import_dicom(dicom_dir: StrPath, out: StrPath, *, jobs: int | None = None, progress: Progress = silent) -> Imported:
    """Sort DICOM files into patients, visits and roles; write cohort.csv, its images, and the record import.txt."""
    source, out = Path(dicom_dir).absolute(), Path(out).absolute()
    if not source.is_dir():
        raise InputError(f"{dicom_dir} is not a folder; give the folder that holds the DICOM files, unzipped.")
    if out.resolve() == source.resolve():
        raise InputError("The output would be mixed with the DICOM files; give --out a folder of its own.")
    listing = read_headers(source, out, jobs, progress)
    folders = patients_in(listing)
    if not folders:
        raise InputError(f"{dicom_dir} holds no readable DICOM files; check the folder, and unzip any archives in it.")
    out.mkdir(parents=True, exist_ok=True)
    outcomes = []
    progress("Converting", 0, len(folders))
    for folder, outcome in _sorted(folders, listing, out, jobs):
        if isinstance(outcome, InputError):
            outcome = Outcome(folder.identity.id, problems=[folder.identity.scrub(str(outcome))])
        outcomes.append(outcome)
        progress("Converting", len(outcomes), len(folders))
    return _finish(sorted(outcomes, key=lambda outcome: outcome.patient), listing, out)


def _sorted(
    folders: Sequence[Folder], listing: Listing, out: Path, jobs: int | None
) -> Iterator[tuple[Folder, Outcome | InputError]]:
    work = partial(sort_patient, out=out)
    if not all(image.offset for image in listing.slices):  # a decoder could crash, so each patient gets a process
        yield from ((folders[index], outcome) for index, outcome in run_jobs(work, folders, jobs))
        return
    # Plain pixels are only copied, which threads do side by side without the cost of starting processes.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(jobs or min(os.cpu_count() or 1, 4)) as threads:
        yield from zip(folders, threads.map(lambda folder: next(run_jobs(work, [folder]))[1], folders), strict=True)


def _finish(outcomes: Sequence[Outcome], listing: Listing, out: Path) -> Imported:
    rows, undecided = [], []
    for outcome in outcomes:
        for each in outcome.examinations:
            if each.visit and (each.cells or each.questions):
                rows.append({"patient": outcome.patient, "visit": each.visit, **each.cells})
            elif each.cells:
                undecided.append({"patient": outcome.patient, "visit": f"? {each.date}".strip(), **each.cells})
    problems = [problem for outcome in outcomes for problem in outcome.all_problems]
    questions = [question for outcome in outcomes for question in outcome.all_questions]
    if nameless := sum(series is None for _, series in listing.damaged):
        problems.append(f"{counted(nameless, 'file')} could not be read at all; check permissions, or copy it again.")
    record = out / "import.txt"
    write_text(record, record_text(outcomes, problems, listing.not_dicom))
    headers = headers_for(rows + undecided)
    cohort = write_table(out / "cohort.csv", headers, rows) if rows else None
    summary = _summary(rows, len(outcomes), cohort)
    if undecided:
        table = write_table(out / "undecided.csv", headers, undecided)
        summary.append(f"The visit is unclear for {counted(len(undecided), 'examination')}: see {table}")
    advice = f"{counted(len(questions), 'choice')} left to you: see" if questions else "Review the choices in"
    return Imported(cohort, record, tuple(questions), "\n".join([*summary, f"{advice} {record}"]), tuple(problems))


def _summary(rows: Sequence[dict[str, str]], patients: int, cohort: Path | None) -> list[str]:
    if cohort is None:
        return [f"None of {counted(patients, 'patient')} could be put in a cohort table."]
    placed = len({row["patient"] for row in rows})
    found = Counter(column for row in rows for column in row)
    counts = ", ".join(f"{found[column]} with {column}" for column in headers_for(rows)[2:])
    lines = [
        f"Sorted {placed} of {counted(patients, 'patient')} into {cohort}",
        f"{counted(len(rows), 'visit')}: {counts}.",
    ]
    return lines + ["cohort.csv was left as it is, since it has your edits or other images."] * (
        cohort.name != "cohort.csv"
    )
