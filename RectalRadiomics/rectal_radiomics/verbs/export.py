"""export: contours, measurements and a probability as DICOM, for the hospital's archive."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.gate.passing import work_on_patients
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.table import Patient, read_cohort
from rectal_radiomics.dicom_export.report import Probability
from rectal_radiomics.dicom_export.sources import Archive
from rectal_radiomics.dicom_export.visit import export_visit
from rectal_radiomics.dicom_import.survey import read_headers
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.findings import Finding, errors_by_patient, refuse_everyone, stops
from rectal_radiomics.imaging.dicom.stacks import Stack, stacks_of
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import REGIONS, VISIT_MOMENTS, Moment
from rectal_radiomics.outputs import Outputs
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


def export(
    cohort: TableSource,
    out: StrPath,
    *,
    dicom: StrPath | None = None,
    model: StrPath | Model | None = None,
    join: TableSource | None = None,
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
        join: A spreadsheet with the model's clinical values, whose rows are matched by patient ID.
        jobs: How many patients to export at once; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        Each patient's files, and the findings that stopped any patient or withheld a probability.
    """
    table = read_cohort(cohort)
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    scope = Scope(cohort=table.ids)
    with Outputs(out, "export", names=["*/*.dcm"], inputs=[table.path]) as outputs:
        archive = _archive(dicom, outputs.folder, jobs, progress)
        predictions, withheld = _predictions(cohort, model, join, jobs, progress)

        def options(patient: Patient) -> dict[str, Any]:
            stacks = archive.candidates(patient.id, patient.visits.values())
            return {"stacks": stacks, "probability": _probability(model, predictions.get(patient.id))}

        work = partial(_export_patient, moment=getattr(model, "moment", None), out=outputs.staging)
        findings: list[Finding] = []
        files = {}
        for each in work_on_patients(work, table.patients, scope, jobs, "Exporting", progress, options=options):
            patient = each.inspection.patient
            findings += each.findings
            if each.made is None or stops(each.findings):
                shutil.rmtree(outputs.staging / safe_name(patient), ignore_errors=True)
            else:
                files[patient] = tuple(map(outputs.final, each.made))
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
    cohort: TableSource, model: Model | None, join: TableSource | None, jobs: int | None, progress: Progress
) -> tuple[dict[str, Prediction], dict[str, list[Finding]]]:
    """Each patient's prediction, and the errors that withhold a probability."""
    withheld: dict[str, list[Finding]] = defaultdict(list)
    if model is None:
        return {}, withheld
    with tempfile.TemporaryDirectory() as scratch:
        predicted = predict(cohort, model, scratch, join=join, jobs=jobs, pages=False, progress=progress)
    for patient, (first, *others) in errors_by_patient(predicted.findings).items():
        withheld[patient] = [replace(first, cause=f"The report has no probability. {first.cause}"), *others]
    return predicted.predictions, withheld


def _probability(model: Model | None, prediction: Prediction | None) -> Probability | None:
    if model is None:
        return None
    if prediction is None or prediction.probability is None:
        return Probability(
            model.title, model.outcome, None, None, ("The model gives no probability for this patient.",)
        )
    notes = [finding.message for finding in prediction.findings if not finding.accepted and finding.file is None]
    remarks = (f"The model's status is: {model.status}.", f"{group_text(prediction)}.", *notes)
    remarks += _acceptances(prediction.findings)
    return Probability(model.title, model.outcome, prediction.probability, prediction.interval, remarks)


def _export_patient(
    patient: Patient,
    scans: Mapping[str, Scan],
    inspection: Inspection,
    stacks: Sequence[Stack],
    probability: Probability | None,
    moment: Moment | None,
    out: Path,
) -> list[Path]:
    """The probability goes in the report of the visit at the model's moment, or else in that of the last."""
    findings = apply_acceptance(inspection.findings, patient.accepted)
    visits = [visit for visit, scan in scans.items() if any(map(scan.has_region, REGIONS))]
    predicted_at = next((visit for visit in visits if VISIT_MOMENTS[visit] == moment), visits[-1])
    files: list[Path] = []
    for visit in visits:
        stated = None
        if visit == predicted_at:
            stated = probability
        remarks = _acceptances([finding for finding in findings if finding.visit == visit])
        files += export_visit(scans[visit], stacks, stated, remarks, out / safe_name(patient.id) / visit)
    return files


def _acceptances(findings: Sequence[Finding]) -> tuple[str, ...]:
    """By their keys, since a cause may name a path or another patient."""
    return tuple(f"The finding {finding.key} was accepted." for finding in findings if finding.accepted)
