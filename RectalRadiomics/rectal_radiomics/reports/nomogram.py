"""The nomogram as one SVG drawing, for the viewer, the pages and export."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.nomogram import Axis, Nomogram, nomogram
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.terms import CategoryTerm
from rectal_radiomics.reports.svg import Drawing
from rectal_radiomics.reports.ticks import Tick, number_ticks, placed, spaced, text_width
from rectal_radiomics.wording import percent

_LABEL, _TICK, _LINE, _ROW = 14, 12, 16, 54
_PERCENTS = (50, 10, 90, 30, 70, 20, 80, 40, 60, 5, 95, 1, 99, 0.1, 99.9, 15, 25, 35, 45, 55, 65, 75, 85, 2, 98)


@dataclass(frozen=True)
class _Theme:
    paper: str
    ink: str
    muted: str
    guide: str
    patient: str
    band: str
    warning: str


_LIGHT = _Theme("#ffffff", "#1c2430", "#5b6675", "#e6e9ee", "#b4232f", "#f0c4c7", "#a86400")
_DARK = _Theme("#23272e", "#e8ebf0", "#a6b0bd", "#363c46", "#ff8a80", "#6b3f41", "#ffc247")


def format_points(points: float) -> str:
    return f"{round(points, 1) + 0.0:.1f}".replace("-", "−")


def nomogram_svg(model: Model, prediction: Prediction | None = None, *, dark: bool = False, width: int = 900) -> str:
    """With a prediction, the patient is marked on each axis and the points are listed on the right."""
    geometry, width = nomogram(model, prediction), max(width, 480)
    figure = _Figure(geometry, _DARK if dark else _LIGHT, width, with_patient=prediction is not None)
    figure.points_scale()
    for axis in geometry.axes:
        figure.predictor(axis)
    figure.guides()
    figure.outcome(model, prediction)
    if model.status == "demonstration":
        figure.footnote("Demonstration model, fitted on synthetic patients")
    return figure.drawing.svg(width, figure.y - 12, figure.theme.paper)


class _Figure:
    """Draws rows from the top down: a name on the left, a scale in the middle, the patient's number on the right."""

    def __init__(self, geometry: Nomogram, theme: _Theme, width: int, *, with_patient: bool) -> None:
        self.geometry, self.theme, self.drawing = geometry, theme, Drawing(theme.ink)
        longest = max((text_width(_title(axis), _LABEL) for axis in geometry.axes), default=0)
        self.name_width = min(max(longest, 0.18 * width, 120), 0.26 * width)
        self.left, self.right = self.name_width + 52, width - (104 if with_patient else 30)
        self.numbers_x, self.with_patient = width - 14, with_patient
        self.y = 36.0

    def _x(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    def points_scale(self) -> None:
        self._name("Points")
        self.drawing.line(self.left, self.y, self.right, self.y)
        for points in range(0, 101, 5):
            self.drawing.line(x := self._x(points / 100), self.y, x, self.y - (3.5 if points % 10 else 6))
        for tick in number_ticks(0, 100, lambda points: self._x(points / 100), _TICK / 1.3, log=False):
            self.drawing.text(tick.x, self.y - 11, tick.text, _TICK, anchor="middle")
        if self.with_patient:
            self.drawing.text(self.numbers_x, self.y + 4, "Patient", _TICK, self.theme.muted, "end")
        self.top, self.y = self.y, self.y + _ROW - 8

    def predictor(self, axis: Axis) -> None:
        def x(value: float | str) -> float:
            return self._x(axis.points(value) / 100)

        term, patient = axis.term, axis.patient
        if isinstance(term, CategoryTerm):
            ticks = [Tick(x(level.name), _shortened(level.name, 22)) for level in term.levels]
        else:
            low, high = term.range or (0, 0)
            ticks = number_ticks(low, high, x, _TICK, log=getattr(term, "transform", "none") != "none")
        warned = patient is not None and (patient.outside or patient.value is None)
        remarks = [] if patient is None else [patient.text, *["out of range"] * patient.outside]
        extra = self._name(_title(axis), remarks, self.theme.warning if warned else self.theme.patient)
        self._scale(self.left, self._x(axis.length / 100), ticks)
        if (points := axis.patient_points) is not None:
            self._mark(self._x(points / 100), self.left, self._x(axis.length / 100), format_points(points))
        self.y += _ROW + extra

    def guides(self) -> None:
        behind = Drawing(self.theme.guide)
        for tenth in range(11):
            behind.line(x := self._x(tenth / 10), self.top, x, self.y - _ROW + 6, width=1)
        self.drawing.elements[:0] = behind.elements
        self.drawing.line(14, self.y - 18, self.numbers_x, self.y - 18, self.theme.guide, 1.5)
        self.y += 16

    def outcome(self, model: Model, prediction: Prediction | None) -> None:
        """Total points, and directly below them the probability that they stand for."""
        highest = self.geometry.highest_total or 100.0

        def x(probability: float) -> float:
            logit = math.log(max(probability, 1e-300) / max(1 - probability, 1e-300))
            return self._x(self.geometry.total(logit) / highest)

        self._name("Total points")
        self._scale(
            self.left, self.right, number_ticks(0, highest, lambda total: self._x(total / highest), _TICK, log=False)
        )
        total_y, self.y = self.y, self.y + _ROW + 6
        extra = self._name(f"Probability of {model.outcome}")
        if prediction and prediction.interval:
            low, high = (min(max(x(limit), self.left), self.right) for limit in prediction.interval)
            self.drawing.line(low, self.y, high, self.y, self.theme.band, 11)
        self._scale(self.left, self.right, self._probability_ticks(x))
        general = next((cutoff.probability for cutoff in model.cutoffs if cutoff.term is None), None)
        cutoff = prediction.cutoff if prediction else general
        if cutoff and self.left <= x(cutoff) <= self.right:
            self.drawing.line(x(cutoff), self.y - 12, x(cutoff), self.y, self.theme.muted, 2)
            on_left = bool(prediction and prediction.group == "high")  # Away from the patient's line.
            self.drawing.text(
                x(cutoff) + (-4 if on_left else 4),
                self.y - 9,
                "cut-off",
                11,
                self.theme.muted,
                "end" if on_left else "start",
            )
        if prediction and prediction.probability is not None and (total := self.geometry.patient_total) is not None:
            at = self._x(total / highest)
            if self.left <= at <= self.right:
                self.drawing.line(at, total_y + 24, at, self.y, self.theme.patient, dashed=True)
            self._mark(at, self.left, self.right, format_points(total), total_y)
            self._mark(at, self.left, self.right, percent(prediction.probability))
        self.y += _ROW + extra - 6

    def footnote(self, text: str) -> None:
        self.drawing.text(self.numbers_x, self.y - 6, text, 11, self.theme.muted, "end")
        self.y += 16

    def _probability_ticks(self, x: Callable[[float], float]) -> list[Tick]:
        def fitting(percents: Sequence[float]) -> list[Tick]:
            ticks = (Tick(x(value / 100), f"{value:g}%") for value in percents)
            return spaced((tick for tick in ticks if self.left <= tick.x <= self.right), _TICK * 1.1)

        # A weak model covers so narrow a range that it needs finer steps.
        for per_thousand in (1000, 20, 10, 1):
            if len(ticks := fitting([*_PERCENTS, *(n / 10 for n in range(per_thousand, 1000, per_thousand))])) > 3:
                break
        return ticks

    def _name(self, title: str, remarks: Sequence[str] = (), colour: str = "") -> float:
        """Returns the extra height that a wrapped name takes below its axis."""
        letters = max(int(len(title) * self.name_width / max(text_width(title, _LABEL), 1) + 0.01), 6)
        lines = textwrap.wrap(title, letters, max_lines=4, placeholder="…")
        count = len(lines) + len(remarks)
        y = self.y + 5 - _LINE * min(count - 1, 2) / 2
        for number, line in enumerate(lines):
            self.drawing.text(14, y + number * _LINE, line, _LABEL)
        for number, remark in enumerate(remarks, len(lines)):
            shown = _shortened(remark, int(self.name_width / 7))
            self.drawing.text(14, y + number * _LINE, shown, 12.5, colour, bold=True)
        return _LINE * max(count - 3, 0)

    def _scale(self, start: float, end: float, ticks: Sequence[Tick]) -> None:
        self.drawing.line(start, self.y, end, self.y, width=1.4)
        for tick in placed(ticks, _TICK, self.left - 30):
            side = -1 if tick.above else 1
            self.drawing.line(tick.x, self.y, tick.x, self.y + 6 * side)
            if tick.label_x - tick.x > 6:
                self.drawing.line(tick.x, self.y + 6 * side, tick.label_x, self.y + 10 * side, self.theme.muted, 0.7)
            self.drawing.text(tick.label_x, self.y + (-12 if tick.above else 20), tick.text, _TICK, anchor="middle")

    def _mark(self, x: float, start: float, end: float, number: str, y: float | None = None) -> None:
        """A dot on the axis; beyond its ends, a dashed extension, which ends in an arrow if it leaves the drawing."""
        y = self.y if y is None else y
        shown, nearest = min(max(x, self.left - 18), self.right + 18), min(max(x, start), end)
        outside = abs(x - nearest) > 0.01
        colour = self.theme.warning if outside else self.theme.patient
        if outside:
            self.drawing.line(nearest, y, shown, y, colour, 1.4, dashed=True)
        if shown == x:
            self.drawing.dot(x, y, colour, self.theme.paper)
        else:
            self.drawing.arrow(shown, y, 1 if x > shown else -1, colour)
        self.drawing.text(self.numbers_x, y + 5, number, _LABEL, colour, "end", bold=True)


def _title(axis: Axis) -> str:
    unit = getattr(axis.term, "unit", "")
    return f"{axis.term.label} ({unit})" if unit else axis.term.label


def _shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"
