"""Write a cohort of synthetic patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.phantom import SEQUENCES, VISITS
from rectal_radiomics.phantom.case import ID_PATTERN, draw_case
from rectal_radiomics.phantom.saving import save_patient
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import read_sheet, write_sheet

MAX_PATIENTS = 10_000
MAX_SEED = 2**64 - 1


@dataclass(frozen=True)
class SyntheticCohort:
    cohort: Path
    patients: tuple[str, ...]
    summary: str
    problems: tuple[str, ...]


def phantom(
    patients: int,
    out: StrPath,
    *,
    seed: int = 0,
    sequences: str | Sequence[str] = SEQUENCES,
    visits: str | Sequence[str] = VISITS,
    jobs: int | None = None,
    progress: Progress = silent,
) -> SyntheticCohort:
    """Write ``out/cohort.csv`` and its images. A seed's nth patient is the same whatever else is asked for."""
    if not 1 <= patients <= MAX_PATIENTS:
        raise InputError(f"The number of patients cannot be {patients}; give 1 to {MAX_PATIENTS:,}.")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"The seed cannot be {seed}; give a whole number from 0 to {MAX_SEED}.")
    sequences, visits = _chosen(sequences, SEQUENCES, "sequences"), _chosen(visits, VISITS, "visits")
    table = Path(out) / "cohort.csv"
    if table.exists() and not all(ID_PATTERN.fullmatch(row.get("patient", "")) for row in read_sheet(table).rows):
        raise InputError(f"{table} lists patients who are not synthetic and would be replaced; choose another folder.")
    table.parent.mkdir(parents=True, exist_ok=True)  # an unusable folder fails once, not for each patient

    cases = [draw_case(seed, number) for number in range(1, patients + 1)]
    save = partial(save_patient, out=table.parent.resolve(), sequences=sequences, visits=visits)
    written, problems = {}, []
    progress("Making synthetic patients", 0, patients)
    for done, (index, result) in enumerate(run_jobs(save, cases, jobs), 1):
        if isinstance(result, InputError):
            problems.append(f"{cases[index].id}: {result}")
        else:
            written[index] = result
        progress("Making synthetic patients", done, patients)
    if not written:
        raise InputError(problems[0])

    rows = [row for index in sorted(written) for row in written[index]]
    write_sheet(table, list(rows[0]), rows)
    count = f"{len(written)} synthetic patient{'s' * (len(written) != 1)}"
    summary = f"Wrote {count} ({', '.join(sequences)}; {' and '.join(visits)}) to {table}"
    return SyntheticCohort(table, tuple(cases[index].id for index in sorted(written)), summary, tuple(problems))


def _chosen(asked: str | Sequence[str], known: tuple[str, ...], what: str) -> tuple[str, ...]:
    names = {name.strip().lower() for name in (asked.split(",") if isinstance(asked, str) else asked)}
    if not names or not names <= set(known):
        unknown = ", ".join(sorted(names - set(known)))
        raise InputError(f"Synthetic patients have no {what} '{unknown}'; choose from {', '.join(known)}.")
    return tuple(name for name in known if name in names)
