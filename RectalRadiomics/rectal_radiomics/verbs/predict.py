"""``predict``: a model's probability for each patient, from images or from a table of values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.feature_table import SYNTHETIC, feature_table_from
from rectal_radiomics.cohort.record import protocol_stamp
from rectal_radiomics.cohort.run.feature_writing import carried_columns, write_feature_table, write_notes
from rectal_radiomics.cohort.table import Cohort, cohort_from, names_contours
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, safe_name, write_text
from rectal_radiomics.findings import Finding, refuse_everyone
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, status_obstacle
from rectal_radiomics.models.scoring import ContourRange
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.table_reading import cohort_for_model, read_for_model
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.reports.cases import Case, failed_case, image_case, table_cases
from rectal_radiomics.reports.prediction_text import contour_range_text, group_text, interval_text
from rectal_radiomics.tables.identity import refuse_repeats
from rectal_radiomics.tables.sheet import TableSource, read_sheet, write_sheet
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted, percent

if TYPE_CHECKING:
    import pandas as pd

MAX_VARIATIONS = 200


@dataclass(frozen=True)
class Predicted(Result):
    """What ``predict`` worked out.

    Attributes:
        path: The table of predictions.
        outcome: What the probabilities are of.
        predictions: Each patient's prediction.
        pages: Each patient's page.
        contours: How far each patient's probability moves over variations of the contours, where those were asked for.
    """

    path: Path
    outcome: str
    predictions: dict[str, Prediction]
    pages: dict[str, Path]
    contours: dict[str, ContourRange]

    @property
    def frame(self) -> pd.DataFrame:
        """The table of predictions."""
        from rectal_radiomics.tables.frames import read_frame

        return read_frame(self.path)

    @property
    def summary(self) -> str:
        lines = self._one_patient() or self._all_patients()
        if len(self.predictions) == 1:
            lines.extend(f"Page: {page}" for page in self.pages.values())
        elif self.pages:
            lines.append(f"Pages: {self.path.parent / 'pages'}")
        return "\n".join(lines)

    def _all_patients(self) -> list[str]:
        scored = sum(prediction.probability is not None for prediction in self.predictions.values())
        share = f"{scored} of {counted(len(self.predictions), 'patient')}"
        return [f"Wrote {self.path}: a probability of {self.outcome} for {share}."]

    def _one_patient(self) -> list[str]:
        patient, prediction = next(iter(self.predictions.items()))
        if len(self.predictions) > 1 or prediction.probability is None:
            return []
        return [
            f"{patient}: {percent(prediction.probability)} probability of {self.outcome}.",
            f"{interval_text(prediction)}. {group_text(prediction)}.",
            *prediction.notes,
            *(f"{contour_range_text(found)}." for found in self.contours.values()),
            f"Wrote {self.path}.",
        ]


def predict(
    table: TableSource,
    model: StrPath | Model,
    out: StrPath,
    *,
    id: str | None = None,
    engine: str = "builtin",
    jobs: int | None = None,
    contour_variations: int = 0,
    pages: bool = True,
    progress: Progress = silent,
) -> Predicted:
    """Give each patient a model's probability, in predictions.csv and on a page of their own.

    Args:
        table: A cohort table, or a table of features and clinical values; a file or a DataFrame.
        model: A stored model's name, a model file, the folder that holds one, or a model in memory.
        out: The folder for predictions.csv and the pages.
        id: The patient column of a table of values, where its name does not show it.
        engine: What computes the features: ``builtin`` or ``pyradiomics``.
        jobs: How many patients to compute at once; by default one for each core.
        contour_variations: How many plausible variations of the contours to repeat each prediction on.
        pages: Whether to write the pages.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        Each patient's prediction and page, and the findings that left any without a probability.
    """
    if not isinstance(model, Model):
        model = load_model(model)
    sheet = read_for_model(read_sheet(table), model, besides=[id or ""])
    path = Path(out) / "predictions.csv"
    if path.resolve() == sheet.path.resolve():
        raise InputError(f"{path} is the input table and would be overwritten; give another folder as --out.")
    if not 0 <= contour_variations <= MAX_VARIATIONS:
        raise InputError(f"There cannot be {contour_variations} contour variations; give 0 to {MAX_VARIATIONS}.")
    cohort = cohort_for_model(cohort_from(sheet, id), model) if names_contours(sheet) else None
    if cohort:
        clinical, total = carried_columns(cohort), len(cohort.patients)
        arriving = _image_cases(cohort, model, engine, jobs, contour_variations, pages)
    elif contour_variations:
        raise InputError(f"{sheet.path} names no contours, so they cannot be varied; give a cohort table.")
    else:
        values = feature_table_from(sheet, id)
        refuse_repeats(sheet, (f"'{patient}'" for patient in values.patients), "keep one row for each patient")
        if model.status == "demonstration" and (refusal := status_obstacle(model, synthetic=values.synthetic)):
            raise InputError(refusal)
        total, arriving = len(values.patients), enumerate(table_cases(model, values))

    finished: dict[int, Case] = {}
    page_paths: dict[str, Path] = {}
    progress("Predicting", 0, total)
    for index, case in arriving:
        page = path.parent / "pages" / f"{safe_name(case.patient)}.html"
        page.unlink(missing_ok=True)  # An earlier run's page must not outlive its number.
        if pages and case.row:
            from rectal_radiomics.reports.patient_page import patient_page

            write_text(page, patient_page(model, case))
            page_paths[case.patient] = page
        finished[index] = replace(case, pictures=())
        progress("Predicting", len(finished), total)
    cases = [finished[index] for index in sorted(finished)]
    findings: list[Finding] = []
    for case in cases:
        findings.extend(case.findings)

    if not any(case.row for case in cases):
        refuse_everyone(findings)
    rows = [_prediction_row(model, case, page_paths.get(case.patient)) for case in cases]
    write_sheet(path, list(rows[0]), rows)
    if cohort:
        _write_features(path, cohort, clinical, model, cases)
    predictions = {case.patient: case.prediction for case in cases}
    contours = {case.patient: case.contours for case in cases if case.contours}
    return Predicted(path, model.outcome, predictions, page_paths, contours, findings=tuple(findings))


def _image_cases(
    cohort: Cohort, model: Model, engine: str, jobs: int | None, variations: int, pictures: bool
) -> Iterator[tuple[int, Case]]:
    if model.signatures:
        if model.extraction is None:
            raise InputError(
                f"'{model.name}' was trained on features made elsewhere, so it cannot read images; "
                "give a table with those features."
            )
        from rectal_radiomics.features.extraction import check_engine

        check_engine(model.extraction, engine)
    work = partial(image_case, model=model, engine=engine, variations=variations, pictures=pictures)
    for index, case in run_jobs(work, cohort.patients, jobs):
        yield index, failed_case(cohort.patients[index].id, case) if isinstance(case, InputError) else case


def _prediction_row(model: Model, case: Case, page: Path | None) -> dict[str, object]:
    prediction = case.prediction
    lower, upper = prediction.interval or (None, None)
    row: dict[str, object] = {"patient": case.patient, "probability": prediction.probability}
    row |= {"lower_95": lower, "upper_95": upper, "risk_group": prediction.group}
    row |= {f"contours_{name}": getattr(case.contours, name, None) for name in ("lowest", "highest", "group_changes")}
    values = {value.term.name: value.value for value in prediction.terms}
    row |= {term.name: values.get(term.name) for term in model.terms if term.name not in row}
    return row | {
        "model": model.name,
        SYNTHETIC: ("yes" if case.synthetic else "no") if case.row else None,
        "note": " ".join((*prediction.obstacles, *prediction.notes)),
        "page": page and f"{page.parent.name}/{page.name}",
    }


def _write_features(path: Path, cohort: Cohort, clinical: list[str], model: Model, cases: list[Case]) -> None:
    stamp = protocol_stamp(model.protocol or model.name, model.extraction) if model.extraction else ""
    pairs = list(zip(cohort.patients, cases, strict=True))
    drawn = [(patient, case.result) for patient, case in pairs if case.result]
    write_feature_table(path.with_suffix(".features.csv"), lambda: drawn, clinical, stamp)
    write_notes(path.with_suffix(".notes.csv"), (), drawn)
    path.with_suffix(".variations.csv").unlink(missing_ok=True)
    if varied := [(patient, result) for patient, case in pairs for result in case.variations]:
        write_feature_table(path.with_suffix(".variations.csv"), lambda: varied, clinical, stamp)
