"""Which examination is before, during and after treatment."""

from collections.abc import Sequence
from datetime import date
from itertools import pairwise

MIN_DAYS_APART = 7
"""A patient scanned again sooner was recalled, not restaged."""

_BY_COUNT = {0: (), 1: ("pre",), 2: ("pre", "post"), 3: ("pre", "mid", "post")}


def read_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text.replace(".", ""))
    except ValueError:
        return None


def name_visits(dates: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """The visit for each examination, given in date order; or none, and why the dates do not settle it."""
    days = [day for day in map(read_date, dates) if day]
    if len(dates) not in _BY_COUNT:
        return (), f"there are {len(dates)} examinations"
    if len(dates) > 1 and len(days) < len(dates):
        return (), "an examination has no date"
    if any((later - earlier).days < MIN_DAYS_APART for earlier, later in pairwise(days)):
        return (), f"two examinations are less than {MIN_DAYS_APART} days apart"
    return _BY_COUNT[len(dates)], ""
