"""A model's result for each patient, with all that the page shows: from images, or from a table of values."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.cohort.gate.acceptance import ACCEPTED, accepted_text, read_keys
from rectal_radiomics.cohort.patient_result import PatientResult, Staging
from rectal_radiomics.findings import Finding
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.scoring import ContourRange
from rectal_radiomics.models.term_values import Row
from rectal_radiomics.tables.values import is_blank
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Picture:
    """A slice as SVG, with its caption."""

    caption: str
    svg: str


@dataclass(frozen=True)
class Case:
    """One patient before a model.

    Attributes:
        patient: The ID.
        row: The values that the model was given; empty for a patient whom the gate stopped.
        prediction: What the model made of them.
        synthetic: Whether the patient is.
        gate: What the gate found in the images and contours.
        result: What was measured on them.
        staging: The radiologist's measurements, by visit.
        variations: What was measured on each variation of the contours.
        contours: How far the probability moves over those.
        pictures: The contours on the images.
        staging_pictures: Each visit's measurements on their slices.
    """

    patient: str
    row: Row
    prediction: Prediction
    synthetic: bool = False
    gate: tuple[Finding, ...] = ()
    result: PatientResult | None = None
    staging: Staging = field(default_factory=dict)
    variations: tuple[PatientResult, ...] = ()
    contours: ContourRange | None = None
    pictures: tuple[Picture, ...] = ()
    staging_pictures: dict[str, tuple[Picture, ...]] = field(default_factory=dict)

    @property
    def findings(self) -> list[Finding]:
        """The gate's and the model's."""
        found = dict.fromkeys((*self.gate, *self.prediction.findings))
        return [replace(finding, patient=self.patient) for finding in found]

    @property
    def notes(self) -> tuple[str, ...]:
        """How the images were used, and why features are empty."""
        if self.result is None:
            return ()
        notes = list(self.result.notes)
        for reason, columns in self.result.empty.items():
            if columns[0] in self.result.features:
                notes.append(f"No value for {counted(len(columns), 'feature')}: {reason}")
        return tuple(notes)

    @property
    def accepted_earlier(self) -> str:
        """What was accepted when this patient's features were extracted, as their table records it."""
        if self.result:
            return ""
        return str(self.row.get(ACCEPTED, ""))

    @property
    def accepted(self) -> str:
        """The keys of all the accepted findings behind the result."""
        return f"{self.accepted_earlier} {accepted_text(self.findings)}".strip()


def stopped_case(patient: str, findings: Iterable[Finding]) -> Case:
    gate = tuple(findings)
    return Case(patient, {}, Prediction((), tuple(each for each in gate if each.severity == "error")), gate=gate)


def table_cases(
    model: Model, table: FeatureTable, flagged: Mapping[str, Collection[str]], unproven: bool
) -> list[Case]:
    """``flagged`` has each patient's accepted keys, besides those in the table's column ``accept``."""
    table.require_extraction(model.extraction)
    accept_header = table.sheet.find("accept")
    cases = []
    for index, (patient, synthetic) in enumerate(zip(table.patients, table.synthetic_rows, strict=True)):
        row, keys = table.row(index), list(flagged.get(patient, ()))
        if accept_header and not is_blank(row[accept_header]):
            place = f"the column accept, row {table.sheet.lines[index]} of {table.sheet.path},"
            keys += read_keys(row[accept_header], place)
        prediction = predict_row(model, row, synthetic=synthetic, unproven=unproven, accept=keys)
        cases.append(Case(patient, row, prediction, synthetic))
    return cases
