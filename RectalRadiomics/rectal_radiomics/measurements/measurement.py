"""One measurement, with where it was taken or why it could not be."""

from dataclasses import dataclass
from typing import Literal

Name = Literal["fascia_distance", "depth_beyond_wall", "length_along_rectum", "circumference", "clock_position"]
Point = tuple[float, float, float]

LABELS: dict[Name, str] = {
    "fascia_distance": "Distance to the mesorectal fascia",
    "depth_beyond_wall": "Depth beyond the wall",
    "length_along_rectum": "Length along the rectum",
    "circumference": "Share of the circumference",
    "clock_position": "Clock position",
}
UNITS: dict[Name, str] = {
    "fascia_distance": "mm",
    "depth_beyond_wall": "mm",
    "length_along_rectum": "mm",
    "circumference": "%",
    "clock_position": "o'clock",
}
INVOLVED_MARGIN_MM = 1.0
"""Taylor et al., doi:10.1200/JCO.2012.45.3258."""


class NotMeasurableError(Exception):
    """The contours cannot give this measurement. The text says why."""


@dataclass(frozen=True)
class Measurement:
    """A value, or the reason that there is none.

    Attributes:
        name: Which measurement this is.
        value: In the unit of ``UNITS``; None where the contours cannot give it.
        line: Where it was taken, as points to join (LPS, mm).
        reason: Why there is no value.
    """

    name: Name
    value: float | None
    line: tuple[Point, ...] = ()
    reason: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.name]

    @property
    def unit(self) -> str:
        return UNITS[self.name]

    @property
    def text(self) -> str:
        if self.value is None:
            return f"Not measured: {self.reason}"
        if self.name == "clock_position":
            return f"{round(self.value) or 12} o'clock"
        if self.name == "circumference":
            return f"{self.value:.0f}%"
        if self.name == "fascia_distance" and round(self.value, 1) <= INVOLVED_MARGIN_MM:
            return f"{self.value:.1f} mm (involved margin)"
        return f"{self.value:.1f} mm"

    @property
    def predictors(self) -> dict[str, float]:
        """Its columns of a features table, less the visit. A clock wraps round, so it enters as two distances."""
        value = self.value
        if value is None:
            value = float("nan")
        if self.name == "clock_position":
            return {"hours_from_anterior": _hours_apart(value, 0), "hours_from_left": _hours_apart(value, 3)}
        if self.name == "circumference":
            return {"circumference_percent": value}
        return {f"{self.name}_mm": value}


def _hours_apart(first: float, second: float) -> float:
    return abs((first - second + 6) % 12 - 6)
