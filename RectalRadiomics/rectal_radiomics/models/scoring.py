"""A model applied to a patient's images, computing only the features that it names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rectal_radiomics.cohort.patient_result import PatientResult, measure_patient, varied
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.term_values import Row

if TYPE_CHECKING:
    from rectal_radiomics.imaging.scan import Scan


@dataclass(frozen=True)
class ContourRange:
    """How far the probability moves over plausible variations of the contours, the drawn ones included."""

    variations: int
    lowest: float
    highest: float
    group_changes: int | None
    """How many variations fall in the other risk group; None for a model without a cut-off."""


def measure_for(model: Model, scans: Mapping[str, Scan], engine: str) -> PatientResult:
    return measure_patient(scans, model.extraction, engine, model.feature_columns)


def measure_variations(model: Model, scans: Mapping[str, Scan], engine: str, count: int) -> list[PatientResult]:
    return [measure_for(model, variation, engine) for variation in varied(scans, range(count))]


def contour_range(model: Model, drawn: Prediction, rows: list[Row], *, synthetic: bool) -> ContourRange | None:
    """``rows`` hold the clinical values with each variation's features."""
    # A variation may cross the domain's edge where the drawn contours do not, and still counts.
    predictions = [predict_row(model, row, synthetic=synthetic, despite_doubts=True, site=drawn.site) for row in rows]
    probabilities = [p.probability for p in predictions if p.probability is not None]
    if drawn.probability is None or not probabilities:
        return None
    changes = None
    if drawn.group:
        changes = sum(prediction.group not in (None, drawn.group) for prediction in predictions)
    every = [drawn.probability, *probabilities]
    return ContourRange(len(probabilities), min(every), max(every), changes)
