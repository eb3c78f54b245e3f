"""import: from a hospital's DICOM folders to a cohort table."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.dicom_import.outcome import Outcome, problem
from rectal_radiomics.dicom_import.patient import sort_patient
from rectal_radiomics.dicom_import.record import record_text
from rectal_radiomics.dicom_import.survey import Folder, patients_in, read_headers
from rectal_radiomics.dicom_import.tables import headers_for, write_table
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Imported(Result):
    """What ``import_dicom`` wrote. Its findings are errors for what was unusable, and warnings for open choices.

    Attributes:
        cohort: The cohort table; None if no examination could be placed.
        record: ``import.txt``, which says what became of every series.
        undecided: The table of examinations whose visit is unclear; None if there are none.
        patients_found: How many patients the files are from.
        patients: The IDs of those in the cohort table.
        visits: The number of rows in the cohort table.
        filled: For each column of images or contours, the number of rows that have one.
    """

    cohort: Path | None
    record: Path
    undecided: Path | None
    patients_found: int
    patients: tuple[str, ...]
    visits: int
    filled: dict[str, int]

    @property
    def questions(self) -> tuple[str, ...]:
        """A sentence for each choice that was left to the user."""
        return tuple(finding.sentence for finding in self.findings if finding.severity == "warning")

    @property
    def summary(self) -> str:
        found = counted(self.patients_found, "patient")
        if self.cohort is None:
            lines = [f"None of {found} could be put in a cohort table."]
        else:
            counts = ", ".join(f"{count} with {column}" for column, count in self.filled.items())
            lines = [f"Sorted {len(self.patients)} of {found} into {self.cohort}"]
            lines.append(f"{counted(self.visits, 'visit')}: {counts}.")
            if self.cohort.name != "cohort.csv":
                lines.append("cohort.csv was left as it is, since it has your edits or other images.")
        if self.undecided:
            lines.append(f"The visit of some examinations is unclear: see {self.undecided}")
        if self.questions:
            lines.append(f"{counted(len(self.questions), 'choice')} left to you: see {self.record}")
        else:
            lines.append(f"Review the choices in {self.record}")
        return "\n".join(lines)


def import_dicom(dicom_dir: StrPath, out: StrPath, *, jobs: int | None = None, progress: Progress = silent) -> Imported:
    """Sort DICOM files into patients, visits and sequences, and write a cohort table with its images.

    Args:
        dicom_dir: A folder with DICOM files at any depth.
        out: The folder for ``cohort.csv``, its images and the record ``import.txt``.
        jobs: How many cores to use; all by default.
        progress: Called with the stage, the steps done and their total.
    """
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
            failure = problem(outcome.kind, folder.identity.scrub(outcome.cause), outcome.remedy)
            outcome = Outcome(folder.identity.id, findings=[failure])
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
    rows, undecided, findings = [], [], []
    for outcome in outcomes:
        findings += outcome.all_findings()
        for each in outcome.examinations:
            asked = any(finding.severity == "warning" for finding in each.findings)
            if each.visit and (each.cells or asked):
                rows.append({"patient": outcome.patient, "visit": each.visit, **each.cells})
            elif each.cells:
                undecided.append({"patient": outcome.patient, "visit": f"? {each.date}".strip(), **each.cells})
    nameless = sum(series is None for _, series in listing.damaged)
    if nameless:
        cause = f"{counted(nameless, 'file')} could not be read at all"
        findings.append(problem("damaged", cause, "check permissions, or copy it again."))
    record = out / "import.txt"
    write_text(record, record_text(outcomes, findings, listing.not_dicom))
    headers = headers_for(rows + undecided)
    filled = Counter(column for row in rows for column in row)
    return Imported(
        cohort=write_table(out / "cohort.csv", headers, rows) if rows else None,
        record=record,
        undecided=write_table(out / "undecided.csv", headers, undecided) if undecided else None,
        patients_found=len(outcomes),
        patients=tuple(dict.fromkeys(row["patient"] for row in rows)),
        visits=len(rows),
        filled={column: filled[column] for column in headers_for(rows)[2:]},
        findings=tuple(findings),
    )
