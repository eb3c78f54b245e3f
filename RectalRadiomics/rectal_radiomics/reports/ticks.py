"""Choosing an axis's ticks, and placing their labels so that none overlap."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

_GAP = 9


@dataclass(frozen=True)
class Tick:
    x: float
    text: str


@dataclass(frozen=True)
class PlacedTick(Tick):
    above: bool
    label_x: float


def text_width(text: str, size: float) -> float:
    """A generous estimate for Arial-like type: the drawing must hold without knowing the viewer's fonts."""

    def width(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter in "%MWmw@":
            return 0.95
        if letter in " .,:;'()ijltfr-":
            return 0.3
        if letter.isupper():
            return 0.7
        return 0.57

    return size * sum(map(width, text))


def number_text(value: float) -> str:
    return f"{value + 0.0:.10g}".replace("-", "−")


def round_values(low: float, high: float, step: float) -> list[float]:
    return [round(n * step, 12) for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def round_steps(span: float) -> Iterator[float]:
    """Steps of 1, 2 and 5 times a power of ten, from about twelve in the span to one."""
    power = 10.0 ** math.floor(math.log10(span / 12))
    steps = (factor * power for factor in (1, 2, 5, 10, 20, 50, 100))
    return (step for step in steps if span / 12 <= step <= span)


def spaced(ticks: Iterable[Tick], size: float) -> list[Tick]:
    """Keep each tick, in the order given, whose label has room beside those already kept."""
    kept: list[Tick] = []
    for tick in ticks:
        if all(2 * (abs(tick.x - other.x) - _GAP) >= text_width(tick.text + other.text, size) for other in kept):
            kept.append(tick)
    return kept


def number_ticks(low: float, high: float, position: Callable[[float], float], size: float, *, log: bool) -> list[Tick]:
    """The finest round values that fit; on a very short axis, its two ends."""

    def ticks(values: Iterable[float]) -> list[Tick]:
        return [Tick(position(value), number_text(value)) for value in values]

    ends = [Tick(position(value), number_text(float(f"{value:.3g}"))) for value in dict.fromkeys((low, high))]

    def spans(found: list[Tick]) -> bool:
        places = [tick.x for tick in found]
        return len(found) > 2 or (len(found) == 2 and max(places) - min(places) > 0.6 * abs(ends[0].x - ends[-1].x))

    if log and high > 5 * low:
        found = spaced(ticks(_decades(low, high)), size)
        if spans(found):
            return found
    if high <= low:
        return ends
    for step in round_steps(high - low):
        found = ticks(round_values(low, high, step))
        if spans(found) and len(spaced(found, size * 1.3)) == len(found):
            return found
    return ends


def _decades(low: float, high: float) -> list[float]:
    """Nil, powers of ten, and then five and two times those, as far as they lie in the range."""
    smallest = low
    if low <= 0:
        smallest = min(high / 10, 1)
    powers = range(math.floor(math.log10(smallest)), math.ceil(math.log10(high)) + 1)
    values = [0.0, *(factor * 10.0**power for factor, power in product((1, 5, 2), powers))]
    return [value for value in values if low <= value <= high]


def placed(ticks: Sequence[Tick], size: float, left: float) -> list[PlacedTick]:
    """Every label is shown: below the axis, else above it, else moved to the right."""
    free = {False: left, True: left}
    result = []
    for tick in sorted(ticks, key=lambda tick: tick.x):
        half = text_width(tick.text, size) / 2
        above = min(free, key=lambda lane: max(free[lane] + half, tick.x))
        centre = max(free[above] + half, tick.x)
        free[above] = centre + half + _GAP - 1e-6
        result.append(PlacedTick(tick.x, tick.text, above, centre))
    return result
