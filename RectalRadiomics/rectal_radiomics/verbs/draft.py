"""``draft``: contours from an nnU-Net model, for each visit that has none."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.cohort.gate.passing import NamedVisit, work_on_visits
from rectal_radiomics.cohort.table import Cohort, cohort_from, file_columns
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.findings import Finding, refuse_everyone
from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.writing import write_segmentation
from rectal_radiomics.nnunet.inference import predict_regions, require_nnunet
from rectal_radiomics.nnunet.network import Network, read_network
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.questions import answers_path
from rectal_radiomics.tables.sheet import Sheet, read_sheet, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted

DEVICES = ("auto", "cpu", "cuda", "mps")


@dataclass(frozen=True)
class Draft:
    """One visit's draft contours."""

    patient: str
    visit: str
    path: Path


@dataclass(frozen=True)
class Drafted(Result):
    """What ``draft`` wrote.

    Attributes:
        cohort: A copy of the cohort table that names the drafts.
        drafts: Each of them.
        regions: The regions that the network draws.
        unused_labels: Its other labels, which were left out.
    """

    cohort: Path
    drafts: tuple[Draft, ...]
    regions: tuple[str, ...]
    unused_labels: tuple[str, ...]

    @property
    def summary(self) -> str:
        lines = [f"Drafted the {', '.join(self.regions)} of {counted(len(self.drafts), 'visit')}."]
        if self.unused_labels:
            lines.append(f"Left out the labels {', '.join(self.unused_labels)}; --labels can say what they are.")
        lines.extend(finding.sentence for finding in self.findings if finding.severity == "warning")
        lines.append(f"Open {self.cohort} in Slicer to correct and approve them. Until then they give no features.")
        return "\n".join(lines)


def draft(
    cohort: StrPath,
    network: StrPath,
    *,
    channels: str | Sequence[str] = (),
    labels: str | Sequence[str] = (),
    device: str = "auto",
    id: str | None = None,
    progress: Progress = silent,
) -> Drafted:
    """Draft each visit that has no contours. ``NAME.drafts.csv`` and its folder are written beside the table.

    Args:
        cohort: The cohort table. It is not changed.
        network: An nnU-Net v2 model folder. Its weights can run any code, so use only those that you trust.
        channels: The sequence for each of the network's channels, where their names do not say.
        labels: Pairs such as ``lesion=tumour``, where the names of the network's labels do not say.
        device: ``cpu``, ``cuda``, ``mps``, or ``auto`` for a CUDA card where there is one.
        id: The patient column, where its name does not show it.
        progress: Called with a stage's name, the steps done and the steps in all.
    """
    if device not in DEVICES:
        raise InputError(f"'{device}' is not a device", f"choose from {', '.join(DEVICES)}.")
    chosen = read_network(Path(network), channels, labels)
    sheet = read_sheet(cohort)
    table = sheet.path.with_name(f"{sheet.path.stem}.drafts.csv")
    jobs = _jobs(cohort_from(sheet, id), table.stem)
    require_nnunet()
    with Outputs(table.parent, f"draft {table.name}", names=[table.name], inputs=[sheet.path]) as outputs:
        # A draft that someone has corrected is worth more than a new one.
        done = [job for job in jobs if (table.parent / job.name).exists() and not outputs.untouched(job.name)]
        for job in done:
            outputs.retain(job.name)
        waiting = [job for job in jobs if job not in done]
        work = partial(_draft_visit, network=chosen, device=device, folder=outputs.staging.resolve())
        drafted, findings = work_on_visits(work, waiting, 1, "Drafting contours", progress)
        done += drafted
        if not done:
            refuse_everyone(findings)
        _write_table(sheet, done, outputs.staging / table.name)
    drafts = tuple(Draft(job.patient.id, job.visit, table.parent / job.name) for job in done)
    return Drafted(table, drafts, tuple(chosen.regions), chosen.unused, findings=(*findings, *outputs.findings))


def _jobs(cohort: Cohort, folder: str) -> list[NamedVisit]:
    jobs = []
    for patient in cohort.patients:
        for visit, files in patient.visits.items():
            if not files.regions:
                jobs.append(NamedVisit(patient, visit, f"{folder}/{safe_name(patient.id)}-{visit}.seg.nrrd"))
    if not jobs:
        raise InputError(
            f"Every visit in {cohort.path} has contours", "empty the cells of those that you want drafted."
        )
    return jobs


def _draft_visit(scan: Scan, name: str, network: Network, device: str, folder: Path) -> list[Finding]:
    regions = predict_regions(scan, network, device, folder)
    segments = {region.capitalize(): mask for region, mask in regions.items()}
    write_segmentation(
        segments, folder / name, tags={STATE_TAG: "draft"}, source=scan.image(network.sequences[0]).source
    )
    findings = []
    for region, mask in regions.items():
        if not mask.array.any():
            cause = f"The network found no {region}"
            findings.append(Finding("empty", "warning", cause, "look for it, and draw it.", region=region))
    return findings


def _write_table(sheet: Sheet, jobs: Sequence[NamedVisit], path: Path) -> None:
    columns = file_columns(with_answers(sheet))
    column = columns.get("segmentation", "segmentation")
    # What the row said of earlier contours must not approve a draft.
    stale = [header for key, header in columns.items() if key in ("contour_state", "reader") or key.endswith("_label")]
    names = {job.patient.lines[job.visit]: job.name for job in jobs}
    rows = []
    for row, line in zip(sheet.rows, sheet.lines, strict=True):
        row = {header: sheet.with_decimal_point(cell) for header, cell in row.items()}
        if line in names:
            row |= dict.fromkeys(stale, "") | {column: names[line]}
        rows.append(row)
    write_sheet(path, list(dict.fromkeys([*sheet.headers, column])), rows)
    if answers_path(sheet.path).is_file():
        shutil.copyfile(answers_path(sheet.path), answers_path(path))
