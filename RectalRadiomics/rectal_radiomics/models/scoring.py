"""How far a model's probability moves over variations of the contours."""

from dataclasses import dataclass

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.term_values import Row


@dataclass(frozen=True)
class ContourRange:
    """How far the probability moves over plausible variations of the contours, the drawn ones included."""

    variations: int
    lowest: float
    highest: float
    group_changes: int | None
    """How many variations fall in the other risk group; None for a model without a cut-off."""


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
