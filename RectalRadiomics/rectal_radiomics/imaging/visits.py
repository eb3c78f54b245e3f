"""Which examination is before, during and after treatment: by the dates, or else by a word in a name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from rectal_radiomics.imaging.series_names import says

MIN_DAYS_APART = 7
"""A patient scanned again sooner was recalled, not restaged."""

_BY_COUNT = {0: (), 1: ("pre",), 2: ("pre", "post"), 3: ("pre", "mid", "post")}
_WORDS = {"post": "post|after|restaging", "mid": "mid|during", "pre": "pre|before|baseline"}


@dataclass(frozen=True)
class Visits:
    """The visit of each examination; or none, and why the dates do not settle it."""

    names: tuple[str, ...] = ()
    obstacle: str = ""


def read_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text.replace(".", ""))
    except ValueError:
        return None


def iso_date(text: str) -> str:
    """A DICOM date as YYYY-MM-DD; empty if it is none."""
    return str(read_date(text) or "")


def visits_by_date(dates: Sequence[str]) -> Visits:
    """``dates`` has one entry for each examination, earliest first, as YYYYMMDD or YYYY-MM-DD."""
    days = [day for day in map(read_date, dates) if day]
    if len(dates) not in _BY_COUNT:
        return Visits(obstacle=f"there are {len(dates)} examinations")
    if len(dates) > 1 and len(days) < len(dates):
        return Visits(obstacle="an examination has no date")
    if any((later - earlier).days < MIN_DAYS_APART for earlier, later in pairwise(days)):
        return Visits(obstacle=f"two examinations are less than {MIN_DAYS_APART} days apart")
    return Visits(_BY_COUNT[len(dates)])


def visit_named(name: str, folder: str = "", sequence: str = "") -> str:
    """The visit that a word in an image's name, or else in its folder's, stands for; empty if there is none."""
    # In a DCE phase's name, "pre" and "post" are about the contrast.
    if sequence == "dce":
        name = ""
    for text in (name, folder):
        for visit, words in _WORDS.items():
            if says(text, words):
                return visit
    return ""


def is_visit_folder(name: str) -> bool:
    """Whether a folder's name is a visit and nothing else, such as "post" or "pre-treatment"."""
    words = "|".join(_WORDS.values())
    return re.fullmatch(rf"({words})([ _-]?treatment)?", name.lower()) is not None
