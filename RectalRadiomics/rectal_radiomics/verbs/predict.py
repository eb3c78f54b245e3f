"""``predict``: a model's probability for each patient, from images or from a table of values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.feature_table import feature_table_from, with_declarations
from rectal_radiomics.cohort.gate.acceptance import flagged_keys
from rectal_radiomics.cohort.patient_result import Staging
from rectal_radiomics.cohort.run.feature_writing import carried_columns
from rectal_radiomics.cohort.table import cohort_from, names_contours
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, safe_name, write_text
from rectal_radiomics.findings import refuse_everyone
from rectal_radiomics.models.applicability import status_finding
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scoring import ContourRange
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.table_reading import cohort_for_model, read_for_model
from rectal_radiomics.names import Moment
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.cases import Case, table_cases
from rectal_radiomics.reports.finding_text import finding_lines, sheet_findings
from rectal_radiomics.reports.prediction_table import write_computed, write_predictions
from rectal_radiomics.reports.prediction_text import contour_range_text, group_text, horizon_lines, interval_text
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.declaration import Declaration, understood_lines
from rectal_radiomics.tables.identity import refuse_repeats
from rectal_radiomics.tables.sheet import Sheet, TableSource, read_sheet
from rectal_radiomics.tables.site_columns import site_kind
from rectal_radiomics.tables.values import header_key
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted, percent

if TYPE_CHECKING:
    import pandas as pd

MAX_VARIATIONS = 200

_TABLE = "predictions.csv"
_OUTPUTS = (_TABLE, "predictions.features.csv", "predictions.notes.csv", "predictions.variations.csv", "pages/*.html")


@dataclass(frozen=True)
class Measured:
    """What one patient's images gave.

    Attributes:
        values: The contours' sizes and the model's features; NaN where one could not be computed.
        acquisition: The scanner and its settings, by column.
        variations: The values from each variation of the contours.
        staging: The radiologist's measurements by visit, where the page or the model needed them.
        notes: How the images were used, and why features are empty.
    """

    values: dict[str, float]
    acquisition: dict[str, str]
    variations: tuple[dict[str, float], ...]
    staging: Staging
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Predicted(Result):
    """What ``predict`` worked out.

    Attributes:
        path: The table of predictions.
        outcome: What the probabilities are of.
        predictions: Each patient's prediction.
        pages: Each patient's page.
        contours: How far each patient's probability moves over variations of the contours, where those were asked for.
        measured: What each patient's images gave, where the table named images.
        moment: When the model is meant to be used, where its file says.
        columns: How the table's columns were read.
    """

    path: Path
    outcome: str
    predictions: dict[str, Prediction]
    pages: dict[str, Path]
    contours: dict[str, ContourRange]
    measured: dict[str, Measured] = field(default_factory=dict)
    moment: Moment | None = None
    columns: tuple[Declaration, ...] = ()

    @property
    def frame(self) -> pd.DataFrame:
        """The table of predictions."""
        from rectal_radiomics.tables.frames import read_frame

        return read_frame(self.path)

    @property
    def summary(self) -> str:
        lines = [*understood_lines(self.columns), *(self._one_patient() or self._all_patients())]
        if len(self.predictions) == 1:
            lines.extend(f"Page: {page}" for page in self.pages.values())
        elif self.pages:
            lines.append(f"Pages: {self.path.parent / 'pages'}")
        return "\n".join(lines)

    @property
    def _what(self) -> str:
        if self.moment:
            return f"probability of {self.outcome}, predicted {self.moment}"
        return f"probability of {self.outcome}"

    def _all_patients(self) -> list[str]:
        scored = [prediction for prediction in self.predictions.values() if prediction.probability is not None]
        lines = [
            f"Wrote {self.path}: {len(scored)} of {counted(len(self.predictions), 'patient')} have a {self._what}."
        ]
        if any(prediction.unproven for prediction in scored):
            lines.append("The model is unproven: it did not beat chance, so these probabilities may mean nothing.")
        return lines + finding_lines([finding for finding in self.findings if finding.kind != "unproven"])

    def _one_patient(self) -> list[str]:
        patient, prediction = next(iter(self.predictions.items()))
        if len(self.predictions) > 1 or prediction.probability is None:
            return []
        of_model = {finding.cause for finding in prediction.findings}
        return [
            f"{patient}: {percent(prediction.probability)} {self._what}.",
            f"{interval_text(prediction)}. {group_text(prediction)}.",
            *(f"{line}." for line in horizon_lines(prediction)),
            *prediction.notes,
            *(f"{contour_range_text(found)}." for found in self.contours.values()),
            *finding_lines([finding for finding in self.findings if finding.cause not in of_model]),
            f"Wrote {self.path}.",
        ]


def predict(
    table: TableSource,
    model: StrPath | Model,
    out: StrPath,
    *,
    join: TableSource | None = None,
    id: str | None = None,
    engine: str = "builtin",
    jobs: int | None = None,
    contour_variations: int = 0,
    pages: bool = True,
    accept: str | Sequence[str] = (),
    unproven: bool = False,
    progress: Progress = silent,
) -> Predicted:
    """Give each patient a model's probability, in predictions.csv and on a page of their own.

    Args:
        table: A cohort table, or a table of features and clinical values; a file or a DataFrame.
        model: A stored model's name, a model file, the folder that holds one, or a model in memory.
        out: The folder for predictions.csv and the pages.
        join: A spreadsheet with the model's clinical values, whose rows are matched by patient ID.
        id: The patient column, where its name does not show it.
        engine: What computes the features: ``builtin`` or ``pyradiomics``.
        jobs: How many patients to compute at once; by default one for each core.
        contour_variations: How many plausible variations of the contours to repeat each prediction on.
        pages: Whether to write the pages.
        accept: Findings to accept besides those in the table, each as PATIENT=KEY, or as KEY for a lone patient.
        unproven: Give the probability of a model that did not beat chance. Every result is then marked.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        Each patient's prediction and page, and the findings, of which the errors left a patient without a probability.
    """
    if not isinstance(model, Model):
        model = load_model(model)
    if not 0 <= contour_variations <= MAX_VARIATIONS:
        raise InputError(f"There cannot be {contour_variations} contour variations", f"give 0 to {MAX_VARIATIONS}.")
    sheet, folder, other = read_sheet(table), Path(out), None
    if join is not None:
        other = read_sheet(join)
    # Questions about a table's columns are wasted on a model that can give no probability anyway.
    scores = model.status != "needs tuning" and (model.status != "unproven" or unproven)

    with Outputs(folder, "predict", names=_OUTPUTS, inputs=[sheet.path, getattr(other, "path", None)]) as outputs:
        if names_contours(with_declarations(sheet)):
            from rectal_radiomics.reports.image_cases import Options, image_cases

            cohort = cohort_from(sheet, id).accepting(accept)
            if other:
                ids = [patient.id for patient in cohort.patients]
                cohort = cohort.with_clinical(with_values_from(other, cohort.clinical, ids, model))
            if scores:
                cohort = cohort_for_model(cohort, model)
            carried_columns(cohort)
            cases = image_cases(cohort, model, Options(engine, contour_variations, pages, unproven), jobs, progress)
            write_computed(outputs.staging / _TABLE, cohort, model, cases)
            sheet = cohort.clinical
        elif contour_variations:
            raise InputError(f"{sheet.path} names no contours, so they cannot be varied", "give a cohort table.")
        else:
            if other:
                own = feature_table_from(sheet, id)
                sheet = with_values_from(other, with_declarations(sheet), own.patients, model)
            sheet, cases = _from_values(sheet, model, id, accept, unproven, scores)
        findings = list(chain.from_iterable(case.findings for case in cases))
        if not any(case.row for case in cases):
            refuse_everyone(findings)
        written = {}
        if pages:
            written = _write_pages(outputs.staging, model, cases, progress)
        write_predictions(outputs.staging / _TABLE, model, cases, written)

    return Predicted(
        path=folder / _TABLE,
        outcome=model.outcome,
        predictions={case.patient: case.prediction for case in cases},
        pages={patient: folder / name for patient, name in written.items()},
        contours={case.patient: case.contours for case in cases if case.contours},
        measured={case.patient: _measured(case) for case in cases if case.result},
        moment=model.moment,
        columns=sheet.understood,
        findings=(*findings, *sheet_findings(sheet), *outputs.findings),
    )


def with_values_from(other: Sheet, sheet: Sheet, patients: Sequence[str], model: Model) -> Sheet:
    """Only the model's terms and the site are taken: a spreadsheet holds names and birth dates too."""
    from rectal_radiomics.tables.joining import join

    wanted = [term.name for term in model.clinical_terms]
    other = with_answers(other)
    needed = set(map(other.find_clinical, wanted))
    unwanted = [header_key(header) for header in other.headers if header not in needed and not site_kind(header)]
    return join(sheet, patients, other, wanted, besides=unwanted).sheet


def _from_values(
    sheet: Sheet, model: Model, id: str | None, accept: str | Sequence[str], unproven: bool, scores: bool
) -> tuple[Sheet, list[Case]]:
    if model.status == "demonstration":
        refusal = status_finding(model, synthetic=feature_table_from(sheet, id).synthetic)
        if refusal:
            raise InputError(refusal.cause, refusal.remedy, kind=refusal.kind)
    if scores:
        sheet = read_for_model(sheet, model, besides=[id or "", "accept"])
    values = feature_table_from(sheet, id).respelt(model.feature_columns)
    refuse_repeats(sheet, (f"'{patient}'" for patient in values.patients), "keep one row for each patient")
    return values.sheet, table_cases(model, values, flagged_keys(accept, values.patients), unproven)


def _write_pages(folder: Path, model: Model, cases: Sequence[Case], progress: Progress) -> dict[str, str]:
    from rectal_radiomics.reports.patient_page import patient_page

    names = {case.patient: f"pages/{safe_name(case.patient)}.html" for case in cases if case.row}
    for done, case in enumerate(filter(lambda case: case.row, cases), 1):
        write_text(folder / names[case.patient], patient_page(model, case))
        progress("Writing pages", done, len(names))
    return names


def _measured(case: Case) -> Measured:
    assert case.result is not None
    variations = tuple(variation.values for variation in case.variations)
    return Measured(case.result.values, case.result.acquisition, variations, case.staging, case.notes)
