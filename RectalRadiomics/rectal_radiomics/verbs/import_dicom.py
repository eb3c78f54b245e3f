"""import: from a hospital's DICOM folders to a cohort table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from rectal_radiomics.dicom_import.outcome import Outcome, problem, question
from rectal_radiomics.dicom_import.patient import sort_patient
from rectal_radiomics.dicom_import.record import record_text
from rectal_radiomics.dicom_import.rerun import RUN, Rerun
from rectal_radiomics.dicom_import.survey import FILES_WORTH_WORKERS, Folder, patients_in, read_headers
from rectal_radiomics.dicom_import.tables import ACQUISITION_HEADERS, NOT_FILES, headers_for, tables_of
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, write_text
from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.imaging.dicom.listing import Listing
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

_RECORD, _ACQUISITION = "import.txt", "acquisition.csv"
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".iso")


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
        scanners: For each scanner, the number of rows from it.
    """

    cohort: Path | None
    record: Path
    undecided: Path | None
    patients_found: int
    patients: tuple[str, ...]
    visits: int
    filled: dict[str, int]
    scanners: dict[str, int]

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
            if self.scanners:
                counts = ", ".join(f"{count} on {scanner}" for scanner, count in self.scanners.items())
                lines.append(f"{counted(len(self.scanners), 'scanner')}: {counts}.")
            if self.cohort.name != "cohort.csv":
                lines.append("cohort.csv was left as it is, since it has your edits or other images.")
        if self.undecided:
            lines.append(f"The visit of some examinations is unclear: see {self.undecided}")
        lines.extend(finding.message for finding in self.findings if finding.kind == "archives")
        if self.questions:
            lines.append(f"{counted(len(self.questions), 'choice')} left to you: see {self.record}")
        else:
            lines.append(f"Review the choices in {self.record}")
        uncontoured = self.visits - max(self.filled.get(column, 0) for column in ("segmentation", "tumour"))
        if uncontoured:
            lines.append(
                f"For {counted(uncontoured, 'visit')}, contour in Slicer, or put a file in the column segmentation."
            )
        return "\n".join(lines)


def import_dicom(dicom_dir: StrPath, out: StrPath, *, jobs: int | None = None, progress: Progress = silent) -> Imported:
    """Sort DICOM files into patients, visits and sequences, and write a cohort table with its images.

    Args:
        dicom_dir: A folder with DICOM files at any depth.
        out: The folder for ``cohort.csv``, its images and the record ``import.txt``.
        jobs: How many cores to use; all by default.
        progress: Called with the stage, the steps done and their total.
    """
    source, out = Path(dicom_dir).absolute(), Path(out)
    if not source.is_dir():
        raise InputError(f"{dicom_dir} is not a folder", "give the folder that holds the DICOM files, unzipped.")
    if out.resolve() == source.resolve():
        raise InputError("The output would be mixed with the DICOM files", "give --out a folder of its own.")
    with Outputs(out, RUN, names=[_RECORD, _ACQUISITION]) as outputs:
        listing = read_headers(source, out, jobs, progress)
        folders = patients_in(listing)
        if not folders:
            cause = f"{dicom_dir} holds no readable DICOM files"
            raise InputError(cause, "check the folder, and unzip any archives in it.")
        outcomes = []
        progress("Converting", 0, len(folders))
        for folder, outcome in _sorted(folders, listing, outputs.staging.absolute(), jobs):
            if isinstance(outcome, InputError):
                failure = problem(outcome.kind, folder.identity.scrub(outcome.cause), outcome.remedy)
                outcome = Outcome(folder.identity.id, findings=[failure])
            outcomes.append(outcome)
            progress("Converting", len(outcomes), len(folders))
        result = _finish(sorted(outcomes, key=lambda outcome: outcome.patient), listing, outputs)
    return replace(result, findings=(*result.findings, *outputs.findings))


def _sorted(
    folders: Sequence[Folder], listing: Listing, out: Path, jobs: int | None
) -> Iterator[tuple[Folder, Outcome | InputError]]:
    """In other processes where a decoder could crash, or where there are enough files to pay for starting them."""
    work = partial(sort_patient, out=out)
    if len(listing.slices) > FILES_WORTH_WORKERS or not all(image.offset for image in listing.slices):
        for index, outcome in run_jobs(work, folders, jobs, isolate=True):
            yield folders[index], outcome
        return
    for folder in folders:
        for _, outcome in run_jobs(work, [folder]):
            yield folder, outcome


def _finish(outcomes: Sequence[Outcome], listing: Listing, outputs: Outputs) -> Imported:
    findings = list(chain.from_iterable(outcome.all_findings() for outcome in outcomes))
    nameless = sum(file.series is None for file in listing.damaged)
    if nameless:
        cause = f"{counted(nameless, 'file')} could not be read at all"
        findings.append(problem("damaged", cause, "check permissions, or copy it again."))
    archives = sum(listing.not_dicom[suffix] for suffix in _ARCHIVES)
    if archives:  # With a patient's first examination in one, the second would be taken for it.
        cause = f"The folder holds {counted(archives, 'archive')}, whose images were not read"
        findings.append(question("archives", cause, "unzip what is not already there, and import again."))
    write_text(outputs.staging / _RECORD, record_text(outcomes, findings, listing.not_dicom.total()))

    tables = tables_of(outcomes)
    write_sheet(outputs.staging / _ACQUISITION, ACQUISITION_HEADERS, tables.acquisition)
    every_row = tables.cohort + tables.undecided
    headers = headers_for(every_row)
    rerun = Rerun(outputs)
    rerun.keep_unchanged_images()
    cohort = rerun.write_table("cohort", headers, tables.cohort, every_row)
    undecided = rerun.write_table("undecided", headers, tables.undecided, every_row)
    rerun.keep_named_images()

    filled = Counter(chain.from_iterable(tables.cohort))
    return Imported(
        cohort=cohort,
        record=outputs.folder / _RECORD,
        undecided=undecided,
        patients_found=len(outcomes),
        patients=tuple(dict.fromkeys(row["patient"] for row in tables.cohort)),
        visits=len(tables.cohort),
        filled={column: filled[column] for column in headers_for(tables.cohort) if column not in NOT_FILES},
        scanners=dict(Counter(row[SCANNER_COLUMN] for row in tables.cohort if SCANNER_COLUMN in row)),
        findings=tuple(findings),
    )
