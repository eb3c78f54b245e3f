"""The words in the name of a series, a file or a folder."""

import re
from functools import cache, lru_cache

_WORD = re.compile(r"t[12](?!\d)(?:wi?)?|c\+|\+c|(?:(?!t[12](?!\d))[^\W\d_])+")
"""Digits and punctuation part words, but for T1, T2 and the C+ of contrast."""


def says(name: str, pattern: str) -> bool:
    """Whether the pattern matches whole words of the name, in any case."""
    return _whole_words(pattern).search(_words(name)) is not None


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return " ".join(_WORD.findall(name.lower()))


@cache
def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


def component_named(name: str) -> str:
    """Which of a Dixon scan's images a name stands for, other than the water image; else empty."""
    dixon = says(name, r"\w*dixon|flex|ideal|wfs")
    if says(name, r"(fat|water) ?frac\w*|pdff") or name.endswith(("_FF", "_WF")) or (dixon and says(name, "ff|wf")):
        return "fraction"
    if dixon and re.search(r"[rt]2[ _-]?(\*|star)", name, re.IGNORECASE):
        return "map"
    # "Fat" also stands in "fat sat", "no fat" and "water-fat separation".
    fat_alone = says(name, r"fat(?! s[aeu])") and not says(name, "water|non?|with|without")
    if name.endswith("_F") or (dixon and says(name, "f$")) or (fat_alone and (dixon or says(name, "^fat|fat$|only"))):
        return "fat"
    if says(name, r"(out( of)?|opp(osed)?) ?phase|opp$") or (dixon and says(name, "opp?")):
        return "opposed-phase"
    if says(name, r"in ?phase") or name.lower().endswith("_in") or (dixon and says(name, "i[np]")):
        return "in-phase"
    return ""


def one_line(text: str) -> str:
    """Free text from a header, without line breaks and control characters."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(text.split())


def says_unenhanced(name: str) -> bool:
    return says(name, r"pre(?:contrast)?|nativ\w*|mask|non ?contrast|unenhanced")


def says_contrast(name: str) -> bool:
    """Whether the name says that contrast had been given."""
    given = r"c\+|\+c|post(?! treatment)|postcontrast|gd|gad\w*|km|ce|contrast|arterial|venous|portal|delay(?:ed)?"
    return says(name, given) and not says_unenhanced(name)


def says_dynamic(name: str) -> bool:
    return says(name, r"dyn\w*|dce")
