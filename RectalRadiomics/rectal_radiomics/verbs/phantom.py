"""Write a cohort of synthetic patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding, refuse_everyone
from rectal_radiomics.lists import split_names
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.parallel import all_results
from rectal_radiomics.phantom import SCANNERS, SEQUENCES, TUMOURS, VISITS
from rectal_radiomics.phantom.case import ID_PATTERN, draw_case
from rectal_radiomics.phantom.saving import save_patient
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import read_sheet, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

MAX_PATIENTS = 10_000
MAX_SEED = 2**64 - 1


@dataclass(frozen=True)
class SyntheticCohort(Result):
    """What ``phantom`` wrote.

    Attributes:
        cohort: The cohort table.
        patients: The IDs of the patients in it.
        sequences: The images that each has.
        visits: The visits that each has.
        scanners: The scanners that they are shared among.
    """

    cohort: Path
    patients: tuple[str, ...]
    sequences: tuple[str, ...]
    visits: tuple[str, ...]
    scanners: tuple[str, ...]

    @property
    def summary(self) -> str:
        count = counted(len(self.patients), "synthetic patient")
        if len(self.scanners) > 1:
            count += f" from {len(self.scanners)} scanners"
        return f"Wrote {count} ({', '.join(self.sequences)}; {' and '.join(self.visits)}) to {self.cohort}"


def phantom(
    patients: int,
    out: StrPath,
    *,
    seed: int = 0,
    sequences: str | Sequence[str] = SEQUENCES,
    visits: str | Sequence[str] = VISITS,
    scanners: str | Sequence[str] = "A",
    tumours: str | Sequence[str] = "usual",
    jobs: int | None = None,
    progress: Progress = silent,
) -> SyntheticCohort:
    """Write ``out/cohort.csv`` and its images. A seed's nth patient is the same on any scanner, sequence and visit.

    Args:
        patients: How many to write.
        out: The folder for the table and the images.
        seed: Each seed gives other patients.
        sequences: Any of ``t2w``, ``t1w``, ``adc``, ``dwi`` and ``dce``, as a list or joined by commas.
        visits: ``pre``, ``post`` or both.
        scanners: Any of ``A`` to ``D``, among which the patients are shared.
        tumours: Any of ``usual``, ``small``, ``vanished`` and ``oblique``, which the patients have in turn.
        jobs: Patients made at a time; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.
    """
    if not 1 <= patients <= MAX_PATIENTS:
        raise InputError(f"The number of patients cannot be {patients}", f"give 1 to {MAX_PATIENTS:,}.")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed cannot be {seed}", f"give a whole number from 0 to {MAX_SEED}.")
    sequences, visits = _chosen(sequences, SEQUENCES, "sequences"), _chosen(visits, VISITS, "visits")
    scanners, tumours = _chosen(scanners, SCANNERS, "scanners"), _chosen(tumours, TUMOURS, "tumours")
    table = Path(out) / "cohort.csv"
    if table.exists() and not all(ID_PATTERN.fullmatch(row.get("patient", "")) for row in read_sheet(table).rows):
        raise InputError(
            f"{table} lists patients who are not synthetic and would be replaced", "choose another folder."
        )

    cases = [draw_case(seed, number, kind) for number, kind in zip(range(1, patients + 1), cycle(tumours))]
    with Outputs(out, "phantom", names=[table.name, "SYN*/*/*.nrrd"]) as outputs:
        folder = outputs.staging.resolve()
        save = partial(save_patient, out=folder, sequences=sequences, visits=visits, scanners=scanners)
        rows: list[dict[str, str]] = []
        findings = []
        for case, made in zip(
            cases, all_results(save, cases, jobs, "Making synthetic patients", progress), strict=True
        ):
            if isinstance(made, InputError):
                findings.append(Finding.from_error(made, case.id))
            else:
                rows += made
        if not rows:
            refuse_everyone(findings)
        write_sheet(folder / table.name, list(rows[0]), rows)
    ids = tuple(dict.fromkeys(row["patient"] for row in rows))
    return SyntheticCohort(table, ids, sequences, visits, scanners, findings=(*findings, *outputs.findings))


def _chosen(asked: str | Sequence[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    names = {name.lower() for name in split_names(asked)}
    unknown = ", ".join(sorted(names - {name.lower() for name in known}))
    if unknown or not names:
        raise InputError(f"Synthetic patients have no {what} '{unknown}'", f"choose from {', '.join(known)}.")
    return tuple(name for name in known if name.lower() in names)
