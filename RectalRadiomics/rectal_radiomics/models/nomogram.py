"""A nomogram's geometry, from the same terms as the prediction, so that its points add up to the probability."""

from dataclasses import dataclass

from rectal_radiomics.models.applicability import require_complete
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scorer import Link, Scorer
from rectal_radiomics.models.term_values import TermValue, effect_of
from rectal_radiomics.models.terms import CategoryTerm, Level, Term

_OTHER_SITE = "Other"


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
        if self.patient is None or self.patient.value is None:
            return None
        return self.points(self.patient.value)


@dataclass(frozen=True)
class Nomogram:
    axes: tuple[Axis, ...]
    logit_at_zero: float
    points_per_logit: float
    """Chosen so that the longest axis runs from 0 to 100."""
    link: Link
    """At the model's own horizon."""

    @property
    def highest_total(self) -> float:
        return sum(axis.length for axis in self.axes)

    @property
    def patient_total(self) -> float | None:
        points = [axis.patient_points for axis in self.axes if axis.patient_points is not None]
        if len(points) < len(self.axes):
            return None
        return sum(points)

    def probability(self, total: float) -> float:
        return float(self.link.probability(self.logit_at_zero + total / self.points_per_logit))

    def total(self, linear_predictor: float) -> float:
        return (linear_predictor - self.logit_at_zero) * self.points_per_logit


def landmarks(term: Term) -> tuple[float | str, ...]:
    """The values at which a term's effect is least and greatest: its levels, or the ends of its range."""
    if isinstance(term, CategoryTerm):
        return tuple(level.name for level in term.levels)
    return term.range or ()


def nomogram(model: Model, prediction: Prediction | None = None) -> Nomogram:
    require_complete(model)
    terms = list(model.terms)
    patients: list[TermValue | None] = [None] * len(terms)
    if prediction:
        patients = list(prediction.terms)
    if any(model.site_offsets.values()):
        site = _site_term(model)
        terms.append(site)
        patients.append(_site_value(site, model, prediction))

    effects = [_effects(term) for term in terms]
    points_per_logit = 100 / (max((max(found) - min(found) for found in effects), default=0.0) or 1.0)
    axes = tuple(
        Axis(term, min(found), points_per_logit, patient)
        for term, found, patient in zip(terms, effects, patients, strict=True)
    )
    return Nomogram(axes, (model.intercept or 0.0) + sum(map(min, effects)), points_per_logit, Scorer.of(model).link)


def _effects(term: Term) -> list[float]:
    return [effect_of(term, value) or 0.0 for value in landmarks(term)]


def _site_term(model: Model) -> CategoryTerm:
    """The sites' offsets have an axis like any category's."""
    other = _OTHER_SITE
    while other in model.site_offsets:
        other += " site"
    levels = tuple(Level(name=name, coefficient=offset) for name, offset in {other: 0.0, **model.site_offsets}.items())
    return CategoryTerm.model_construct(name="site", label="Site", levels=levels, typical=other)


def _site_value(term: CategoryTerm, model: Model, prediction: Prediction | None) -> TermValue | None:
    if prediction is None:
        return None
    if prediction.site in model.site_offsets:
        return TermValue(term, prediction.site)
    return TermValue(term, term.typical)
