"""``reread``: a blinded list of patients for a second reader to contour."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cohort.gate.acceptance import without_contour_keys
from rectal_radiomics.cohort.second_reading import FEWEST_PATIENTS, reading_path, seeded_subset
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Reread(Result):
    """What ``reread`` wrote.

    Attributes:
        path: The second reader's cohort table.
        patients: The IDs in it, in its order.
    """

    path: Path
    patients: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"Wrote {self.path}: {counted(len(self.patients), 'patient')}, without contours or clinical values.\n"
            "Have the second reader contour them, and then run extract on the cohort for Dice and ICCs."
        )


def reread(cohort: StrPath, *, reader: str, patients: int = 30, seed: int = 0, id: str | None = None) -> Reread:
    """Write a cohort table for a second reader, beside the cohort's own, where ``extract`` will find it.

    It has a random subset of the patients in a shuffled order, with their images and nothing else.

    Args:
        cohort: The cohort table's file.
        reader: The second reader's name or initials.
        patients: How many patients to draw; all of them in a smaller cohort.
        seed: Readers who are given the same seed get the same patients.
        id: The patient column, where its name does not show it.

    Returns:
        The new table's path, and its patients.
    """
    table = read_cohort(cohort, id)
    path = reading_path(table.path, reader)
    with_images = [patient for patient in table.patients if any(files.images for files in patient.visits.values())]
    chosen = seeded_subset(with_images, max(patients, 0), seed)
    if len(chosen) < FEWEST_PATIENTS:
        raise InputError(
            f"A second reading of {counted(len(chosen), 'patient')} gives no ICC",
            f"give --patients as {FEWEST_PATIENTS} or more, from a cohort that has as many.",
        )
    rows: list[dict[str, str]] = []
    headers: dict[str, str] = {}
    for patient in chosen:
        rows.extend(_blinded_rows(patient, table.path.absolute().parent))
    for row in rows:
        headers |= row
        row["reader"] = reader

    with Outputs(path.parent, f"reread {path.name}", names=[path.name], inputs=[table.path]) as outputs:
        if path.exists() and not outputs.untouched(path.name):
            raise InputError(f"{path} exists, and may hold that reader's work", "go on with it, or give another name.")
        write_sheet(outputs.staging / path.name, [*headers, "segmentation", "reader"], rows)
    return Reread(path, tuple(patient.id for patient in chosen), findings=outputs.findings)


def _blinded_rows(patient: Patient, folder: Path) -> Iterator[dict[str, str]]:
    for visit, files in patient.visits.items():
        if not files.images:
            continue
        images = {**files.images, "sagittal": files.sagittal, "high_b": files.high_b}
        cells = {column: _from_folder(path, folder) for column, path in images.items() if path}
        cells["b_values"] = " ".join(map(repr, files.b_values))
        cells["dce_times"] = " ".join(map(repr, files.dce_times))
        cells["align"] = " ".join(files.align)
        cells["accept"] = without_contour_keys(" ".join(patient.accepted.get(visit, ())))
        yield {"patient": patient.id, "visit": visit} | {column: text for column, text in cells.items() if text}


def _from_folder(path: Path, folder: Path) -> str:
    if path.is_relative_to(folder):
        path = path.relative_to(folder)
    return path.as_posix()
