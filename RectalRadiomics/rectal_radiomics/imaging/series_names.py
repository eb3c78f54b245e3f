"""The words in the name of a series, a file or a folder."""

import re

_WORD = re.compile(r"t[12](?!\d)(?:wi?)?|c\+|\+c|(?:(?!t[12](?!\d))[^\W\d_])+")
"""Digits and punctuation part words, but for T1, T2 and the C+ of contrast."""


def says(name: str, pattern: str) -> bool:
    """Whether the pattern matches whole words of the name, in any case."""
    words = " ".join(_WORD.findall(name.lower()))
    return re.search(rf"(?<!\S)(?:{pattern})(?!\S)", words) is not None


def says_unenhanced(name: str) -> bool:
    return says(name, r"pre(?:contrast)?|nativ\w*|mask|non ?contrast|unenhanced")


def says_contrast(name: str) -> bool:
    """Whether the name says that contrast had been given."""
    given = r"c\+|\+c|post(?! treatment)|postcontrast|gd|gad\w*|km|ce|contrast|arterial|venous|portal|delay(?:ed)?"
    return says(name, given) and not says_unenhanced(name)


def says_dynamic(name: str) -> bool:
    return says(name, r"dyn\w*|dce")
