"""import: from a hospital's DICOM folders to a cohort table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.cohort.sorting.outcome import Outcome
from rectal_radiomics.cohort.sorting.patient import sort_patient
from rectal_radiomics.cohort.sorting.record import record_text
from rectal_radiomics.cohort.sorting.survey import FILES_PER_JOB, Folder, patients_in, read_headers
from rectal_radiomics.cohort.sorting.tables import write_table
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent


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
        failed = isinstance(outcome, InputError)
        outcomes.append(
            Outcome(folder.identity.id, problems=[folder.identity.scrub(str(outcome))]) if failed else outcome
        )
        progress("Converting", len(outcomes), len(folders))
    return _finish(sorted(outcomes, key=lambda outcome: outcome.patient), listing, out)


def _sorted(
    folders: Sequence[Folder], listing: Listing, out: Path, jobs: int | None
) -> Iterator[tuple[Folder, Outcome | InputError]]:
    # Copying a few uncompressed series is quicker than starting workers, and runs no decoder that could crash.
    small = len(listing.slices) < FILES_PER_JOB and all(image.offset for image in listing.slices)
    for batch in [[folder] for folder in folders] if small else [folders]:
        for index, outcome in run_jobs(partial(sort_patient, out=out), batch, jobs):
            yield batch[index], outcome


def _finish(outcomes: Sequence[Outcome], listing: Listing, out: Path) -> Imported:
    examinations = [(outcome.patient, each) for outcome in outcomes for each in outcome.examinations]
    rows = [
        {"patient": patient, "visit": e.visit, **e.cells}
        for patient, e in examinations
        if e.visit and (e.cells or e.questions)
    ]
    undecided = [
        {"patient": patient, "date": e.date, **e.cells} for patient, e in examinations if not e.visit and e.cells
    ]
    problems = [problem for outcome in outcomes for problem in outcome.all_problems]
    questions = [question for outcome in outcomes for question in outcome.all_questions]
    notes = [f"{listing.not_dicom} file(s) are not DICOM and were ignored."] if listing.not_dicom else []
    if nameless := sum(series is None for _, series in listing.damaged):
        problems.append(f"{nameless} file(s) are too damaged to tell whose they are; copy the folder again.")
    record = out / "import.txt"
    write_text(record, record_text(outcomes, problems, notes))
    cohort = write_table(out / "cohort.csv", rows) if rows else None
    found = Counter(column for row in rows for column in row if column not in ("patient", "visit"))
    patients = len({row["patient"] for row in rows})
    summary = [
        f"Sorted {patients} of {len(outcomes)} patient(s), with {len(rows)} visit(s)"
        + (f", into {cohort}" if cohort else ".")
    ]
    if found:
        summary.append("Visits with " + ", ".join(f"{column}: {count}" for column, count in found.items()) + ".")
    if cohort and cohort.name != "cohort.csv":
        summary.append("cohort.csv was left as it is, since it has your edits or other patients.")
    if undecided:
        summary.append(
            f"{len(undecided)} examination(s) need a visit: see {write_table(out / 'undecided.csv', undecided)}"
        )
    summary.append(
        f"{len(questions)} choice(s) are left to you: see {record}" if questions else f"Review the choices in {record}"
    )
    return Imported(cohort, record, tuple(questions), "\n".join(summary), tuple(problems))
