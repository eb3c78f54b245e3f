"""check: find what is wrong with a cohort before a long run."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

from rectal_radiomics.cohort.checks import Finding, Inspection, Level, inspect_visit
from rectal_radiomics.cohort.comparisons import compare
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction, load_protocol
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.check_page import Strip, strip_of, write_check_pages
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.wording import counted, patient_problem

_WARNINGS_SHOWN = 10


@dataclass(frozen=True)
class Checked:
    findings: tuple[Finding, ...]
    page: Path
    table: Path
    summary: str
    problems: tuple[str, ...]


def check(
    cohort: StrPath,
    *,
    protocol: StrPath = "standard",
    out: StrPath | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Checked:
    """Write check.csv and the contact sheet check.html into ``out``, by default a folder ``check`` beside the table."""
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
    findings.sort(key=lambda finding: (get_args(Level).index(finding.level), order[finding.patient]))
    write_sheet(out / "check.csv", Finding._fields, (finding._asdict() for finding in findings))
    page = write_check_pages(strips, findings, f"{table.path.name} for the protocol {chosen.name}", out)
    first_errors = {finding.patient: _line(finding) for finding in reversed(findings) if finding.level == "error"}
    summary = _summary(findings, len(table.patients), len(first_errors), page)
    return Checked(tuple(findings), page, out / "check.csv", summary, tuple(reversed(first_errors.values())))


def _check_visit(job: tuple[str, str, ScanFiles], extraction: Extraction) -> Strip:
    patient, visit, files = job
    scan = Scan(files)
    return strip_of(scan, inspect_visit(patient, visit, scan, extraction))


def _line(finding: Finding) -> str:
    return patient_problem(f"{finding.patient} ({finding.visit})", finding.message)


def _summary(findings: list[Finding], patients: int, failing: int, page: Path) -> str:
    counts = Counter(finding.level for finding in findings)
    warnings = [f"  {_line(finding)}" for finding in findings if finding.level == "warning"]
    more = [f"  and {len(warnings) - _WARNINGS_SHOWN} more"] if len(warnings) > _WARNINGS_SHOWN else []
    found = f"{counted(counts['error'], 'error')} and {counted(counts['warning'], 'warning')}"
    head = f"{patients - failing} of {counted(patients, 'patient')} can be extracted, with {found}."
    return "\n".join([head, *warnings[:_WARNINGS_SHOWN], *more, f"Findings and contact sheet: {page}"])
