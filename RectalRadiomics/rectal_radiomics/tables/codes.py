"""Numbers that stand for "not known", and are no measurements."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from rectal_radiomics.tables.values import number_text

_LOOKS_LIKE_A_CODE = re.compile(r"-[1-9]|-?(7{2,}|8{2,}|9{2,}|9{2,}[5-8])(\.9+)?|-10{2,}")
_SPREADSHEET_DAYS = range(36_526, 51_136)
"""The years 2000 to 2039. A German Excel takes a typed 4.5 for the fourth of May, and keeps its day's number."""
_FEWEST_REPEATS = 3
_MOST_LEVELS = 8
_NEIGHBOURS, _BY_CHANCE = 8, 0.01


@dataclass(frozen=True)
class Codes:
    sure: tuple[float, ...]
    doubtful: tuple[float, ...]
    """These could be either, so the table's owner is asked."""


def looks_like_a_code(value: float) -> bool:
    return _LOOKS_LIKE_A_CODE.fullmatch(number_text(value)) is not None


def find_codes(values: Sequence[float]) -> Codes:
    """A code gives itself away by its digits or its repeats, and by lying apart from the real values."""
    counts = Counter(values)
    suspects = {value for value in counts if looks_like_a_code(value)}
    others = sorted(counts.keys() - suspects)
    if len(others) < 2:
        return Codes((), ())
    if others[0] < 0:
        suspects = {value for value in suspects if not -10 < value < 0}
    # Of ages 77, 88 and 999, only the last lies apart, and the others are ages.
    real = sorted(counts.keys() - {value for value in suspects if not _adjoins(value, others)})
    sure, doubtful = [], []
    for value in sorted(counts.keys() - set(real)):
        if _is_far(value, real, counts[value]):
            sure.append(value)
        elif counts[value] > 1 or abs(value) >= 777 or value < 0 <= real[0]:
            doubtful.append(value)
    if _is_a_run_with_a_nine(real):
        sure.append(real.pop())
    doubtful += _lone_extremes(real, counts)
    if median(values) < _SPREADSHEET_DAYS.start / 100:
        doubtful += [value for value in real if value % 1 == 0 and int(value) in _SPREADSHEET_DAYS]
    doubtful += heaped([value for value in values if value not in sure])
    return Codes(tuple(sure), tuple(dict.fromkeys(doubtful)))


def heaped(values: Sequence[float]) -> list[float]:
    """Those with the digits of a code that far more patients share than any value about them: CEA 99 among 1 to 200."""
    counts, found = Counter(values), []
    if len(counts) <= _MOST_LEVELS:
        return []
    for value in sorted(filter(looks_like_a_code, counts)):
        distances = sorted(abs(other - value) for other in values if other != value)[:_NEIGHBOURS]
        # As if all were whole numbers, and all those near it on one side, as they are in a tail.
        expected = sum(abs(other - value) <= distances[-1] for other in values if other != value) / distances[-1]
        if counts[value] > 1 and _chance_of_at_least(counts[value], expected) < _BY_CHANCE:
            found.append(value)
    return found


def _chance_of_at_least(count: int, expected: float) -> float:
    """Poisson's. SciPy has it, but takes longer to load than a prediction does to run."""
    return 1 - sum(math.exp(k * math.log(expected) - expected - math.lgamma(k + 1)) for k in range(count))


def _adjoins(value: float, others: list[float]) -> bool:
    if value < 0 <= others[0]:
        return False
    margin = 0.1 * (others[-1] - others[0])
    return others[0] - margin <= value <= others[-1] + margin


def _is_far(value: float, real: list[float], count: int) -> bool:
    spread = real[-1] - real[0]
    if value < 0 <= real[0]:
        # -1 beside 0 and 1 may be a third answer.
        return value <= -9 or real[0] > 0 or len(real) > _MOST_LEVELS
    if value < 0:
        return value < real[0] - 3 * spread
    # One CEA of 99 among low ones is a high CEA.
    return value > real[-1] + 3 * spread and (value >= 777 or count > 1 or len(real) <= _MOST_LEVELS)


def _is_a_run_with_a_nine(real: list[float]) -> bool:
    """Such as 0, 1, 9 or 1, 2, 3, 9."""
    run = real[:-1]
    return (
        real[-1] == 9 and 2 <= len(run) <= 4 and run[0] in (0, 1) and run == list(range(int(run[0]), int(run[-1]) + 1))
    )


def _lone_extremes(real: list[float], counts: Counter[float]) -> list[float]:
    """Whatever its digits, a value that many share and that nobody else comes near."""
    if len(real) <= _MOST_LEVELS:
        return []
    lowest, highest = real[0], real[-1]
    spread = real[-2] - real[1]
    lone = []
    if counts[lowest] >= _FEWEST_REPEATS and (real[1] - lowest > spread / 2 or lowest < 0 < real[1]):
        lone.append(lowest)
    if counts[highest] >= _FEWEST_REPEATS and highest - real[-2] > spread:
        lone.append(highest)
    return lone
