"""The nomogram as one SVG drawing, for the viewer, the pages and export."""

from collections.abc import Callable
from dataclasses import dataclass

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.nomogram import Axis, Nomogram, nomogram
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scorer import Link
from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.reports.scales import DARK, LABEL, LIGHT, ROW, TICK, Scales, shortened
from rectal_radiomics.reports.ticks import Tick, number_ticks, spaced, text_width
from rectal_radiomics.wording import percent

_PERCENTS = (50, 10, 90, 30, 70, 20, 80, 40, 60, 5, 95, 1, 99, 0.1, 99.9, 15, 25, 35, 45, 55, 65, 75, 85, 2, 98)
_FOOTNOTES = {
    "demonstration": "Demonstration model, fitted on synthetic patients",
    "unproven": "Unproven model: it did not beat chance in validation",
}


@dataclass(frozen=True)
class _Outcome:
    """One scale of probability, with the patient's place on it."""

    title: str
    link: Link
    cutoff: float | None = None
    probability: float | None = None
    interval: tuple[float, float] | None = None


def format_points(points: float) -> str:
    return f"{round(points, 1) + 0.0:.1f}".replace("-", "−")


def nomogram_svg(model: Model, prediction: Prediction | None = None, *, dark: bool = False, width: int = 900) -> str:
    """With a prediction, the patient is marked on each axis and the points are listed on the right."""
    geometry, width = nomogram(model, prediction), max(width, 480)
    longest = max((text_width(_title(axis), LABEL) for axis in geometry.axes), default=0)
    scales = Scales({False: LIGHT, True: DARK}[dark], width, longest, with_patient=prediction is not None)
    if not geometry.axes:
        text = f"The model has no predictor, and gives everyone {percent(geometry.probability(0))}."
        scales.drawing.text(14, scales.y, text, LABEL)
        return scales.drawing.svg(width, 2 * scales.y, scales.theme.paper)
    scales.points()
    for axis in geometry.axes:
        _draw_predictor(scales, axis)
    scales.guides()
    _draw_outcomes(scales, geometry, _outcomes(model, geometry, prediction))
    if model.status in _FOOTNOTES:
        scales.footnote(_FOOTNOTES[model.status])
    return scales.drawing.svg(width, scales.y - 12, scales.theme.paper)


def _draw_predictor(scales: Scales, axis: Axis) -> None:
    def x(value: float | str) -> float:
        return scales.x(axis.points(value) / 100)

    term, patient = axis.term, axis.patient
    if isinstance(term, CategoryTerm):
        ticks = [Tick(x(level.name), shortened(level.name, 22)) for level in term.levels]
    else:
        low, high = term.range or (0, 0)
        ticks = number_ticks(low, high, x, TICK, log=getattr(term, "transform", "none") != "none")
    remarks, colour = [], scales.theme.patient
    if patient is not None:
        remarks.append(patient.text)
        if patient.outside:
            remarks.append("out of range")
        if patient.outside or patient.value is None:
            colour = scales.theme.warning
    extra = scales.name(_title(axis), remarks, colour)
    end = scales.x(axis.length / 100)
    scales.scale(end, ticks)
    if axis.patient_points is not None:
        scales.mark(scales.x(axis.patient_points / 100), end, format_points(axis.patient_points))
    scales.y += ROW + extra


def _outcomes(model: Model, geometry: Nomogram, prediction: Prediction | None) -> list[_Outcome]:
    """One, or for a Cox model one for each time."""
    cutoff = next((cutoff.probability for cutoff in model.cutoffs if cutoff.term is None), None)
    main = _Outcome(f"Probability of {model.outcome}", geometry.link, cutoff)
    if prediction:
        main = _Outcome(main.title, main.link, prediction.cutoff, prediction.probability, prediction.interval)
    if not model.baseline:
        return [main]
    scored = {horizon.years: horizon for horizon in getattr(prediction, "horizons", ())}
    outcomes = []
    for hazard in model.hazards_shown:
        title, link = f"Probability of {model.outcome_at(hazard.years)}", Link(hazard.cumulative)
        if hazard.years == model.horizon_years:
            outcomes.append(main)
        elif hazard.years in scored:
            outcomes.append(
                _Outcome(title, link, None, scored[hazard.years].probability, scored[hazard.years].interval)
            )
        else:
            outcomes.append(_Outcome(title, link))
    return outcomes


def _draw_outcomes(scales: Scales, geometry: Nomogram, outcomes: list[_Outcome]) -> None:
    """Total points, and directly below them the probabilities that they stand for."""
    highest = geometry.highest_total or 100.0
    scales.name("Total points")
    scales.scale(scales.right, number_ticks(0, highest, lambda total: scales.x(total / highest), TICK, log=False))
    total, at = geometry.patient_total, None
    if total is not None and outcomes[0].probability is not None:
        at = scales.x(total / highest)
        scales.mark(at, scales.right, format_points(total))
    above = scales.y
    scales.y += ROW + 6
    for outcome in outcomes:
        extra = scales.name(outcome.title)
        _draw_probabilities(scales, geometry, outcome)
        if at is not None and outcome.probability is not None:
            if scales.holds(at):
                scales.drawing.line(at, above + 24, at, scales.y, scales.theme.patient, dashed=True)
            scales.mark(at, scales.right, percent(outcome.probability))
        above = scales.y
        scales.y += ROW + extra
    scales.y -= 6


def _draw_probabilities(scales: Scales, geometry: Nomogram, outcome: _Outcome) -> None:
    def x(probability: float) -> float:
        return scales.x(geometry.total(float(outcome.link.linear(probability))) / (geometry.highest_total or 100.0))

    drawing, theme, y = scales.drawing, scales.theme, scales.y
    if outcome.interval:
        low, high = (min(max(x(limit), scales.left), scales.right) for limit in outcome.interval)
        drawing.line(low, y, high, y, theme.band, 11)
    scales.scale(scales.right, _probability_ticks(scales, x))
    if outcome.cutoff and scales.holds(x(outcome.cutoff)):
        at = x(outcome.cutoff)
        drawing.line(at, y - 12, at, y, theme.muted, 2)
        if outcome.probability is not None and x(outcome.probability) >= at:  # away from the patient's line
            drawing.text(at - 4, y - 9, "cut-off", 11, theme.muted, "end")
        else:
            drawing.text(at + 4, y - 9, "cut-off", 11, theme.muted)


def _probability_ticks(scales: Scales, x: Callable[[float], float]) -> list[Tick]:
    # A weak model covers so narrow a range that it needs finer steps.
    for per_thousand in (1000, 20, 10, 1):
        percents = [*_PERCENTS, *(n / 10 for n in range(per_thousand, 1000, per_thousand))]
        offered = (Tick(x(value / 100), f"{value:g}%") for value in percents)
        ticks = spaced((tick for tick in offered if scales.holds(tick.x)), TICK * 1.1)
        if len(ticks) > 3:
            break
    return ticks


def _title(axis: Axis) -> str:
    unit = getattr(axis.term, "unit", "")
    if unit:
        return f"{axis.term.label} ({unit})"
    return axis.term.label
