"""check: find what is wrong with a cohort before a long run."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rectal_radiomics.cohort.gate.checks import Inspection, inspect_visit
from rectal_radiomics.cohort.gate.comparisons import compare
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction, load_protocol
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding, Severity
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.check_page import Strip, strip_of, write_check_pages
from rectal_radiomics.tables.sheet import TableSource, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_WARNINGS_SHOWN = 10
_COLUMNS = ("patient", "visit", "level", "kind", "message")


@dataclass(frozen=True)
class Checked(Result):
    """What ``check`` found.

    Attributes:
        patients: The IDs of all who were checked.
        page: The findings with the contact sheet.
        table: The findings as a table.
    """

    patients: tuple[str, ...]
    page: Path
    table: Path

    @property
    def frame(self) -> pd.DataFrame:
        """The findings, one to a row."""
        import pandas as pd

        return pd.DataFrame(map(_row, self.findings), columns=_COLUMNS)

    @property
    def summary(self) -> str:
        counts = Counter(finding.severity for finding in self.findings)
        found = f"{counted(counts['error'], 'error')} and {counted(counts['warning'], 'warning')}"
        passing = len(self.patients) - len(self.failed)
        lines = [f"{passing} of {counted(len(self.patients), 'patient')} can be extracted, with {found}."]
        warnings = [finding for finding in self.findings if finding.severity == "warning"]
        lines.extend(f"  {finding.sentence}" for finding in warnings[:_WARNINGS_SHOWN])
        if len(warnings) > _WARNINGS_SHOWN:
            lines.append(f"  and {len(warnings) - _WARNINGS_SHOWN} more")
        lines.append(f"Findings and contact sheet: {self.page}")
        return "\n".join(lines)


def check(
    cohort: TableSource,
    *,
    protocol: StrPath = "standard",
    out: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Checked:
    """Find what is wrong with a cohort's images and contours, and draw the contours on each sequence.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        protocol: A shipped protocol's name, or a protocol file.
        out: The folder for check.csv and check.html; by default ``check``, beside the table.
        jobs: How many visits to check at once; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The findings, and where they were written.
    """
    table, chosen = read_cohort(cohort), load_protocol(protocol)
    out = Path(out) if out is not None else table.path.parent / "check"
    if (out / "check.csv").resolve() == table.path.resolve():
        raise InputError(f"The findings would replace {cohort}; give --out another folder.")
    out.mkdir(parents=True, exist_ok=True)
    visits = [(patient.id, visit, files) for patient in table.patients for visit, files in patient.visits.items()]
    done: dict[int, Strip] = {}
    progress("Checking", 0, len(visits))
    for index, strip in run_jobs(partial(_check_visit, extraction=chosen.extraction), visits, jobs):
        if isinstance(strip, InputError):
            failed = Inspection(*visits[index][:2], blocks=1)
            failed.add("error", "unreadable", str(strip))
            strip = Strip(failed, {}, synthetic=False)
        done[index] = strip
        progress("Checking", len(done), len(visits))
    strips = [done[index] for index in sorted(done)]
    inspections = [strip.inspection for strip in strips]
    findings = [
        *(finding for each in inspections for finding in each.findings),
        *compare(inspections, chosen.extraction),
    ]
    order = {patient.id: number for number, patient in enumerate(table.patients)}
    findings.sort(key=lambda finding: (get_args(Severity).index(finding.severity), order[finding.patient]))
    write_sheet(out / "check.csv", _COLUMNS, map(_row, findings))
    page = write_check_pages(strips, findings, f"{table.path.name} for the protocol {chosen.name}", out)
    return Checked(tuple(order), page, out / "check.csv", findings=tuple(findings))


def _check_visit(job: tuple[str, str, ScanFiles], extraction: Extraction) -> Strip:
    patient, visit, files = job
    scan = Scan(files)
    return strip_of(scan, inspect_visit(patient, visit, scan, extraction))


def _row(finding: Finding) -> dict[str, str]:
    cells = finding.patient, finding.visit, finding.severity, finding.kind, finding.message
    return dict(zip(_COLUMNS, cells, strict=True))
