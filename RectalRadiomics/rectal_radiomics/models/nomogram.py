"""A nomogram's geometry, from the same terms as the prediction, so that its points add up to the probability."""

from dataclasses import dataclass

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, logistic, status_obstacle
from rectal_radiomics.models.term_values import TermValue, effect_of
from rectal_radiomics.models.terms import CategoryTerm, Term


@dataclass(frozen=True)
class Axis:
    term: Term
    lowest_effect: float
    points_per_logit: float
    patient: TermValue | None

    def points(self, value: float | str) -> float:
        return ((effect_of(self.term, value) or 0.0) - self.lowest_effect) * self.points_per_logit

    @property
    def length(self) -> float:
        return max(map(self.points, landmarks(self.term)))

    @property
    def patient_points(self) -> float | None:
        """Below 0 or past the axis's length for a value outside the model's range."""
        return None if self.patient is None or self.patient.value is None else self.points(self.patient.value)


@dataclass(frozen=True)
class Nomogram:
    axes: tuple[Axis, ...]
    logit_at_zero: float
    points_per_logit: float
    """Chosen so that the longest axis runs from 0 to 100."""

    @property
    def highest_total(self) -> float:
        return sum(axis.length for axis in self.axes)

    @property
    def patient_total(self) -> float | None:
        points = [axis.patient_points for axis in self.axes if axis.patient_points is not None]
        return sum(points) if len(points) == len(self.axes) else None

    def probability(self, total: float) -> float:
        return logistic(self.logit_at_zero + total / self.points_per_logit)

    def total(self, logit: float) -> float:
        return (logit - self.logit_at_zero) * self.points_per_logit


def landmarks(term: Term) -> tuple[float | str, ...]:
    """The values at which a term's effect is least and greatest: its levels, or the ends of its range."""
    return tuple(level.name for level in term.levels) if isinstance(term, CategoryTerm) else term.range or ()


def nomogram(model: Model, prediction: Prediction | None = None) -> Nomogram:
    if unpublished := status_obstacle(model, synthetic=True):
        raise InputError(unpublished)
    effects = [[effect_of(term, value) or 0.0 for value in landmarks(term)] for term in model.terms]
    points_per_logit = 100 / (max((max(found) - min(found) for found in effects), default=0.0) or 1.0)
    patients = prediction.terms if prediction else (None,) * len(model.terms)
    axes = tuple(
        Axis(term, min(found), points_per_logit, patient)
        for term, found, patient in zip(model.terms, effects, patients, strict=True)
    )
    return Nomogram(axes, (model.intercept or 0.0) + sum(map(min, effects)), points_per_logit)
