"""A nomogram's rows: a name on the left, a scale in the middle, and the patient's number on the right."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rectal_radiomics.reports.svg import Drawing
from rectal_radiomics.reports.ticks import Tick, number_ticks, placed, text_width

LABEL, TICK, ROW = 14, 12, 54
_LINE = 16


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    muted: str
    guide: str
    patient: str
    band: str
    warning: str


LIGHT = Theme("#ffffff", "#1c2430", "#5b6675", "#e6e9ee", "#b4232f", "#f0c4c7", "#a86400")
DARK = Theme("#23272e", "#e8ebf0", "#a6b0bd", "#363c46", "#ff8a80", "#6b3f41", "#ffc247")


class Scales:
    """Draws at the height ``y``, which the caller moves down between rows."""

    def __init__(self, theme: Theme, width: int, longest_name: float, *, with_patient: bool) -> None:
        self.theme, self.drawing = theme, Drawing(theme.ink)
        self._name_width = min(max(longest_name, 0.18 * width, 120), 0.26 * width)
        self._numbers_x, self._with_patient = width - 14, with_patient
        self.left, self.right = self._name_width + 52, width - 30
        if with_patient:
            self.right -= 74
        self.y = self._top = 36.0

    def x(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    def holds(self, x: float) -> bool:
        return self.left <= x <= self.right

    def points(self) -> None:
        self.name("Points")
        self.drawing.line(self.left, self.y, self.right, self.y)
        for points in range(0, 101, 5):
            x, length = self.x(points / 100), 3.5
            if points % 10 == 0:
                length = 6
            self.drawing.line(x, self.y, x, self.y - length)
        for tick in number_ticks(0, 100, lambda points: self.x(points / 100), TICK / 1.3, log=False):
            self.drawing.text(tick.x, self.y - 11, tick.text, TICK, anchor="middle")
        if self._with_patient:
            self.drawing.text(self._numbers_x, self.y + 4, "Patient", TICK, self.theme.muted, "end")
        self.y += ROW - 8

    def guides(self) -> None:
        behind = Drawing(self.theme.guide)
        for tenth in range(11):
            behind.line(self.x(tenth / 10), self._top, self.x(tenth / 10), self.y - ROW + 6, width=1)
        self.drawing.elements[:0] = behind.elements
        self.drawing.line(14, self.y - 18, self._numbers_x, self.y - 18, self.theme.guide, 1.5)
        self.y += 16

    def footnote(self, text: str) -> None:
        self.drawing.text(self._numbers_x, self.y - 6, text, 11, self.theme.muted, "end")
        self.y += 16

    def name(self, title: str, remarks: Sequence[str] = (), colour: str = "") -> float:
        """Returns the extra height that a wrapped name takes below its axis."""
        letters = max(int(len(title) * self._name_width / max(text_width(title, LABEL), 1) + 0.01), 6)
        lines = textwrap.wrap(title, letters, max_lines=4, placeholder="…")
        count = len(lines) + len(remarks)
        y = self.y + 5 - _LINE * min(count - 1, 2) / 2
        for number, line in enumerate(lines):
            self.drawing.text(14, y + number * _LINE, line, LABEL)
        for number, remark in enumerate(remarks, len(lines)):
            shown = shortened(remark, int(self._name_width / 7))
            self.drawing.text(14, y + number * _LINE, shown, 12.5, colour, bold=True)
        return _LINE * max(count - 3, 0)

    def scale(self, end: float, ticks: Sequence[Tick]) -> None:
        self.drawing.line(self.left, self.y, end, self.y, width=1.4)
        for tick in placed(ticks, TICK, self.left - 30):
            side, label_y = 1, self.y + 20
            if tick.above:
                side, label_y = -1, self.y - 12
            self.drawing.line(tick.x, self.y, tick.x, self.y + 6 * side)
            if tick.label_x - tick.x > 6:
                self.drawing.line(tick.x, self.y + 6 * side, tick.label_x, self.y + 10 * side, self.theme.muted, 0.7)
            self.drawing.text(tick.label_x, label_y, tick.text, TICK, anchor="middle")

    def mark(self, x: float, end: float, number: str) -> None:
        """A dot on the axis; beyond its ends, a dashed extension, which ends in an arrow if it leaves the drawing."""
        shown, nearest = min(max(x, self.left - 18), self.right + 18), min(max(x, self.left), end)
        colour = self.theme.patient
        if abs(x - nearest) > 0.01:
            colour = self.theme.warning
            self.drawing.line(nearest, self.y, shown, self.y, colour, 1.4, dashed=True)
        if shown == x:
            self.drawing.dot(x, self.y, colour, self.theme.paper)
        else:
            self.drawing.arrow(shown, self.y, int(math.copysign(1, x - shown)), colour)
        self.drawing.text(self._numbers_x, self.y + 5, number, LABEL, colour, "end", bold=True)


def shortened(text: str, letters: int) -> str:
    if len(text) <= letters:
        return text
    return f"{text[: letters - 1]}…"
