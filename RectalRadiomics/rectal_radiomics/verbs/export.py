"""export: contours, measurements and a probability as DICOM, for the hospital's archive."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.comparisons import cohort_findings
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.patient import approved_scans, failed_inspection, inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.dicom_export.report import Probability
from rectal_radiomics.dicom_export.sources import Archive
from rectal_radiomics.dicom_export.visit import export_visit
from rectal_radiomics.dicom_import.survey import read_headers
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.findings import Finding, refuse_everyone, stops
from rectal_radiomics.imaging.dicom.stacks import Stack, stacks_of
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import REGIONS, VISIT_MOMENTS
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.prediction_text import group_text
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.verbs.predict import predict
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Exported(Result):
    """What ``export`` wrote.

    Attributes:
        folder: Where the files are.
        files: Each patient's segmentations and reports.
    """

    folder: Path
    files: dict[str, tuple[Path, ...]]

    @property
    def summary(self) -> str:
        count = counted(sum(map(len, self.files.values())), "DICOM file")
        written = f"Wrote {count} for {counted(len(self.files), 'patient')} in {self.folder}"
        return f"{written}\nLike their source images, they hold the patients' names."


@dataclass(frozen=True)
class _Job:
    patient: Patient
    stacks: list[Stack]
    probability: Probability | None
    probability_visit: str


@dataclass(frozen=True)
class _Done:
    inspection: Inspection
    files: tuple[Path, ...] = ()


def export(
    cohort: TableSource,
    out: StrPath,
    *,
    dicom: StrPath | None = None,
    model: StrPath | Model | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write each visit's approved contours as DICOM SEG, and its measurements as a TID 1500 report.

    Args:
        cohort: The cohort table, as a file or a DataFrame.
        out: The folder for the files, which gets a folder for each patient.
        dicom: The folder of DICOM files that the table's images were converted from. It is not needed where the
            table names the DICOM series themselves.
        model: A stored model's name or file. Its probability is computed afresh and added to the report.
        jobs: How many patients to export at once; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        Each patient's files, and the findings that stopped any patient or withheld a probability.
    """
    table = read_cohort(cohort)
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    scope = Scope(cohort=frozenset(patient.id for patient in table.patients))
    with Outputs(out, "export", names=["*/*.dcm"], inputs=[table.path]) as outputs:
        archive = _archive(dicom, outputs.folder, jobs, progress)
        predictions, withheld = _predictions(cohort, model, jobs, progress)
        work = [_job(patient, archive, model, predictions.get(patient.id)) for patient in table.patients]
        done: dict[str, _Done] = {}
        progress("Exporting", 0, len(work))
        for index, outcome in run_jobs(partial(_export_patient, scope=scope, out=outputs.staging), work, jobs):
            patient = table.patients[index].id
            if isinstance(outcome, InputError):
                outcome = _Done(failed_inspection(patient, outcome))
            done[patient] = outcome
            progress("Exporting", len(done), len(work))
        judged = cohort_findings(table.patients, [done[patient.id].inspection for patient in table.patients], scope)
        findings: list[Finding] = []
        files = {}
        for patient, own in judged.items():
            findings += own
            if stops(own):
                shutil.rmtree(outputs.staging / safe_name(patient), ignore_errors=True)
            else:
                files[patient] = tuple(map(outputs.final, done[patient].files))
                findings += withheld[patient]
        if not files:
            refuse_everyone(findings)
    return Exported(outputs.folder, files, findings=(*findings, *outputs.findings))


def _archive(dicom: StrPath | None, out: Path, jobs: int | None, progress: Progress) -> Archive:
    if dicom is None:
        return Archive([])
    if not Path(dicom).is_dir():
        raise InputError(f"{dicom} is not a folder", "give the folder that holds the DICOM files, unzipped.")
    return Archive(stacks_of(read_headers(Path(dicom).absolute(), out, jobs, progress)))


def _predictions(
    cohort: TableSource, model: Model | None, jobs: int | None, progress: Progress
) -> tuple[dict[str, Prediction], dict[str, list[Finding]]]:
    """Each patient's prediction, and the errors that withhold a probability."""
    withheld: dict[str, list[Finding]] = defaultdict(list)
    if model is None:
        return {}, withheld
    with tempfile.TemporaryDirectory() as scratch:
        predicted = predict(cohort, model, scratch, jobs=jobs, pages=False, progress=progress)
    for finding in predicted.findings:
        if finding.severity == "error":
            withheld[finding.patient].append(replace(finding, cause=f"The report has no probability. {finding.cause}"))
    return predicted.predictions, withheld


def _job(patient: Patient, archive: Archive, model: Model | None, prediction: Prediction | None) -> _Job:
    stacks = archive.candidates(patient.id, patient.visits.values())
    if model is None:
        return _Job(patient, stacks, None, "")
    visit = next((visit for visit, moment in VISIT_MOMENTS.items() if moment == model.moment), "")
    if prediction is None or prediction.probability is None:
        remark = "The model gives no probability for this patient."
        return _Job(patient, stacks, Probability(model.title, model.outcome, None, None, (remark,)), visit)
    notes = [finding.message for finding in prediction.findings if not finding.accepted and finding.file is None]
    remarks = (f"The model's status is: {model.status}.", f"{group_text(prediction)}.", *notes)
    remarks += _acceptances(prediction.findings)
    probability = Probability(model.title, model.outcome, prediction.probability, prediction.interval, remarks)
    return _Job(patient, stacks, probability, visit)


def _export_patient(job: _Job, scope: Scope, out: Path) -> _Done:
    patient = job.patient
    scans = approved_scans(patient)
    inspection = inspect_patient(patient, scans, scope)
    findings = apply_acceptance(inspection.findings, patient.accepted)
    if stops(findings):
        return _Done(inspection)
    visits = [visit for visit, scan in scans.items() if any(map(scan.has_region, REGIONS))]
    files: list[Path] = []
    for visit in visits:
        probability = None
        if visit == job.probability_visit or (job.probability_visit not in visits and visit == visits[-1]):
            probability = job.probability
        remarks = _acceptances([finding for finding in findings if finding.visit == visit])
        files += export_visit(scans[visit], job.stacks, probability, remarks, out / safe_name(patient.id) / visit)
    return _Done(inspection, tuple(files))


def _acceptances(findings: Sequence[Finding]) -> tuple[str, ...]:
    """By their keys, since a cause may name a path or another patient."""
    return tuple(f"The finding {finding.key} was accepted." for finding in findings if finding.accepted)
