"""``check``: pass a cohort through the gate, and draw its contours, before a long run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rectal_radiomics.cohort.gate.contents import image_name
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.passing import work_on_patients
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.run.feature_writing import carried_columns
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, shipped_protocols
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding, Severity, stops
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.models.store import load_model, protocol_of
from rectal_radiomics.names import contours_behind, feature_column
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.check_page import Strip, strips_of, write_check_pages
from rectal_radiomics.reports.finding_text import finding_lines, sheet_findings
from rectal_radiomics.tables.declaration import Declaration, understood_lines
from rectal_radiomics.tables.sheet import TableSource, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("patient", "visit", "level", "kind", "message", "key")


@dataclass(frozen=True)
class ContourVolume:
    """One contour's volume as it was drawn, in millilitres."""

    patient: str
    visit: str
    region: str
    ml: float


@dataclass(frozen=True)
class Checked(Result):
    """What ``check`` found.

    Attributes:
        patients: The IDs of all who were checked.
        page: The findings with the contact sheet; None where no page was wanted.
        table: The findings as a table.
        volumes: Of every approved contour that could be read.
        columns: How the cohort table's own columns were read.
    """

    patients: tuple[str, ...]
    page: Path | None
    table: Path
    volumes: tuple[ContourVolume, ...] = ()
    columns: tuple[Declaration, ...] = ()

    @property
    def frame(self) -> pd.DataFrame:
        """The findings, one to a row."""
        import pandas as pd

        return pd.DataFrame([_row(finding) for finding in self.findings if finding.patient], columns=_COLUMNS)

    @property
    def summary(self) -> str:
        errors = Counter(finding.severity for finding in self.findings)["error"]
        passing = f"{len(self.patients) - len(self.failed)} of {counted(len(self.patients), 'patient')}"
        lines = [
            *understood_lines(self.columns, carried=True),
            f"{passing} can be extracted; {counted(errors, 'error')}.",
        ]
        lines += finding_lines(self.findings)
        if self.page:
            return "\n".join([*lines, f"Findings and contact sheet: {self.page}"])
        return "\n".join([*lines, f"Findings: {self.table}"])


def check(
    cohort: TableSource,
    *,
    protocol: StrPath = DEFAULT_PROTOCOL,
    out: StrPath | None = None,
    jobs: int | None = None,
    accept: str | Sequence[str] = (),
    id: str | None = None,
    pages: bool = True,
    progress: Progress = silent,
) -> Checked:
    """Find what is wrong with a cohort's images and contours, and draw the contours on each sequence.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        protocol: A shipped protocol's name, a protocol file, or a model that the cohort should suit.
        out: The folder for check.csv and check.html; by default ``check``, beside the table.
        jobs: How many patients to check at once; by default one for each core.
        accept: Findings to accept besides those in the table, each as PATIENT=KEY, or as KEY for a lone patient.
        id: The patient column, where its name does not show it.
        pages: Whether to write check.html.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The findings, and where they were written.
    """
    table, chosen = read_cohort(cohort, id).accepting(accept), protocol_of(protocol)
    carried_columns(table)
    folder = Path(out or table.path.parent / "check")
    needed = _columns_of_model(protocol)
    scope = Scope(chosen.extraction, cohort=table.ids, unused_too=True, withholds=not needed)
    with Outputs(folder, "check", names=["check.csv", "check.html", "check-*.html"], inputs=[table.path]) as outputs:
        draw = partial(_strips, pages=pages)
        seen = work_on_patients(draw, table.patients, scope, jobs, "Checking", progress, stopped_too=True)
        findings: list[Finding] = []
        for each in seen:
            findings += each.findings
            if not stops(each.findings):
                findings += _lacking(each.inspection, needed)
        findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
        write_sheet(outputs.staging / "check.csv", _COLUMNS, map(_row, findings))
        page = None
        if pages:
            strips = list(chain.from_iterable(each.made or () for each in seen))
            title = f"{table.path.name} for the protocol {chosen.name}"
            page = outputs.final(write_check_pages(strips, findings, title, len(seen), outputs.staging))
    return Checked(
        patients=tuple(patient.id for patient in table.patients),
        page=page,
        table=folder / "check.csv",
        volumes=tuple(_volumes([each.inspection for each in seen])),
        columns=table.declarations,
        findings=(*findings, *sheet_findings(table.clinical), *outputs.findings),
    )


def _strips(patient: Patient, scans: Mapping[str, Scan], inspection: Inspection, pages: bool) -> tuple[Strip, ...]:
    if not pages:
        return ()
    return strips_of({**patient.scans(), **scans}, inspection)


def _columns_of_model(protocol: StrPath) -> tuple[str, ...]:
    """The features that a model needs; none where the protocol is not a model's."""
    if str(protocol) not in shipped_protocols():
        with suppress(InputError):
            return load_model(protocol).feature_columns
    return ()


def _lacking(inspection: Inspection, needed: Sequence[str]) -> Iterator[Finding]:
    """``extract`` makes do with what a patient has, but a model needs all that it names."""
    given = {each.visit: set(each.given) for each in inspection.visits}
    lacking: dict[str, set[str]] = {}
    for column in filter(None, map(feature_column, needed)):
        for visit in column.visits:
            wanted = {image_name(column.sequence), *contours_behind(column.region)}
            lacking.setdefault(visit, set()).update(wanted - given.get(visit, set()))
    for visit, names in lacking.items():
        if names:
            cause, remedy = f"The model needs the {listed(sorted(names))}", "add that to the cohort table."
            yield Finding("missing", "error", cause, remedy, patient=inspection.patient, visit=visit)


def _volumes(inspections: Sequence[Inspection]) -> Iterator[ContourVolume]:
    for inspection in inspections:
        for each in inspection.visits:
            for region, ml in each.volumes_ml:
                yield ContourVolume(inspection.patient, each.visit, region, ml)


def _row(finding: Finding) -> dict[str, str]:
    row = {"patient": finding.patient, "visit": finding.visit, "level": finding.severity, "kind": finding.kind}
    row |= {"message": finding.message, "key": ""}
    if finding.acceptable:
        row["key"] = finding.acceptance
    return row
