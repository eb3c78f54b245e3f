"""Units of clinical values: recognising them in a header or a cell, and converting between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.tables.values import plain

FRACTION = "fraction"

_FEWEST_IN_A_GROUP = 3
_DISTINCT = 0.77
"""Of the variance. Cutting a normal distribution in two explains 0.64, and a uniform one 0.75; a few values, more."""

# Each unit's size within its kind. A year has 365 days, so that a follow-up closed at 5 x 365 days has reached five.
_KINDS: tuple[dict[str, float], ...] = (
    {"mm": 1, "cm": 10, "m": 1000, "inches": 25.4},
    {"mm3": 1, "mL": 1000},
    {"mm2": 1, "cm2": 100},
    {"days": 1, "weeks": 365 / 52, "months": 365 / 12, "years": 365},
    {"ng/mL": 1, "ng/L": 0.001},
    {"g/L": 1, "g/dL": 10},
    {"mg/L": 1, "mg/dL": 10},
    {"kg": 1, "lb": 0.45359237},
    {"Gy": 1, "cGy": 0.01},
    {"%": 1, FRACTION: 100},
    {"U/mL": 1},
    {"kg/m2": 1},
    {"mmol/L": 1, "µmol/L": 0.001},
)
_SPELLINGS = {
    "mL": "cc cm3 ccm",
    "days": "day",
    "weeks": "week wk wks",
    "months": "month mo mos mths",
    "years": "year yr yrs",
    "ng/mL": "ug/l μg/l mcg/l",
    "µmol/L": "umol/l",
    "U/mL": "ku/l",
    "lb": "lbs",
    "inches": "inch",
    "%": "percent pct",
}
# After a number a single letter is plain enough, as it is not at the end of a header.
_AFTER_A_NUMBER = dict.fromkeys(("y", "yo", "yearsold", "j", "jahre", "ans"), "years") | {"w": "weeks"}
_IN_CELL = re.compile(r"(?P<number>[^a-z%]*\d)\s*(?P<unit>[a-zμ%][a-zμ/\d^. ]*)")
_FIXED_TERM = re.compile(r"(\d|two|three|five)[ _-]?(years?|yrs?|months?|weeks?|days?)")


def _key(spelt: str) -> str:
    return re.sub(r"[\s_/.^]", "", plain(spelt))


def _by_spelling() -> dict[str, str]:
    units = {}
    for kind in _KINDS:
        for unit in kind:
            for spelt in (unit, *_SPELLINGS.get(unit, "").split()):
                units[_key(spelt)] = unit
    return units


_UNITS = _by_spelling()


@dataclass(frozen=True)
class Quantity:
    number: str
    unit: str | None


def standard_unit(spelt: str) -> str:
    """The usual spelling of a unit; one that is not known here stays as it is."""
    return _UNITS.get(_key(spelt), spelt)


def header_unit(header: str) -> str | None:
    """The unit in "Length (mm)", "cea_ng_ml", "OSmonths" or "days_to_death"."""
    ending = _ending(header)
    if ending:
        return standard_unit(ending)
    words = _FIXED_TERM.sub("", plain(header))  # in os_5year_time, a year is no unit
    times = set(re.findall("days|weeks|months|years", words))
    if len(times) == 1:
        return times.pop()
    return None


def without_unit(header: str) -> str:
    """The header's name for the quantity."""
    ending = _ending(header)
    if not ending:
        return header
    name = plain(header)
    return re.sub(r"([\s_.,]in)?[\s_.,(\[]*$", "", name[: name.rindex(ending)])


def _ending(header: str) -> str | None:
    name = plain(header).rstrip(")]. ")
    if _FIXED_TERM.search(name[-12:]):
        return None
    for separator in re.finditer(r"[\s_.,(\[]+|(?=%)", name):
        ending = name[separator.end() :]
        # Alone, m is more often the M of TNM than metres.
        if _key(ending) in _UNITS and (ending != "m" or "(" in separator[0] or name.startswith("height")):
            return ending
    return None


def split_quantity(text: str) -> Quantity:
    """The number and the unit of a cell such as "45 mm"."""
    found = _IN_CELL.fullmatch(plain(text))
    unit = found and (_UNITS.get(_key(found["unit"])) or _AFTER_A_NUMBER.get(_key(found["unit"])))
    if found and unit:
        return Quantity(found["number"], unit)
    return Quantity(text, None)


def kindred_units(unit: str) -> tuple[str, ...]:
    """All that this unit can be converted to, itself included."""
    for kind in _KINDS:
        if unit in kind:
            return tuple(kind)
    return (unit,)


def conversion(source: str, target: str) -> float | None:
    """What a value in one unit is multiplied by to give the other; None where they measure different things."""
    source, target = standard_unit(source), standard_unit(target)
    if plain(source) == plain(target):
        return 1.0
    for kind in _KINDS:
        if source in kind and target in kind:
            return kind[source] / kind[target]
    return None


def tenfold_groups(values: Sequence[float]) -> tuple[float, float] | None:
    """The usual sizes of two distinct groups of values, if one is about ten times the other."""
    logs = np.sort(np.log10([value for value in values if value > 0]))
    if len(set(logs)) < 2 * _FEWEST_IN_A_GROUP:
        return None
    # Otsu's threshold: the cut with the most variance between the two groups.
    sizes = np.arange(1, len(logs))
    between = np.square(np.cumsum(logs - logs.mean())[:-1]) / (sizes * sizes[::-1])
    low, high = np.split(logs, [between.argmax() + 1])
    distinct = between.max() > (_DISTINCT + 2.5 / len(logs)) * logs.var()
    tenfold = abs(high.mean() - low.mean() - 1) < 0.2
    if distinct and tenfold and min(len(set(low)), len(set(high))) >= _FEWEST_IN_A_GROUP:
        return 10 ** low.mean(), 10 ** high.mean()
    return None
