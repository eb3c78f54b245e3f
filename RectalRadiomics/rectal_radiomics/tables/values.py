"""Numbers and stages, as clinicians type them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Literal

StageLetter = Literal["T", "N", "M", "TRG"]

YES = frozenset({"1", "yes", "y", "true", "positive", "pos", "+", "present", "ja", "oui"})
NO = frozenset({"0", "no", "n", "false", "negative", "neg", "-", "absent", "none", "nein", "non"})

DEAD = frozenset({"dead", "died", "deceased", "death", "expired"})
ALIVE = frozenset({"alive", "living", "survived", "censored"})
_OPPOSITES = (
    {"no": NO, "yes": YES},
    {
        "female": frozenset({"f", "female", "woman", "w", "weiblich"}),
        "male": frozenset({"m", "male", "man", "männlich"}),
    },
    {"alive": ALIVE, "dead": DEAD},
)

# Not "none" or "-", which can be answers.
_BLANK = re.compile(
    r"[\[(<]?(|\.|\?+|--+|n[./]?[adk]\.?|nan|nat|null|missing|unknown|unk|pending|awaited|tb[acd]|no data"
    r"|not[ _](applicable|assessed|available|collected|documented|done|evaluable|evaluated|known|measured|performed"
    r"|recorded|reported|specified|stated|tested))[\])>]?"
    r"|#(n/a|null!|nv)"
)
_HIGHEST_STAGE: dict[StageLetter, int] = {"T": 4, "N": 3, "M": 1, "TRG": 5}
_STAGE_PREFIX = r"y?(?:mr|[cpmur])?"
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"(?P<head>[+-]?\d{1,3})(?P<mark>[., '])(?P<groups>\d{3}(?:\2\d{3})*)(?!\2)[.,](?P<tail>\d+)")
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}([ ']\d{3})+")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))


def plain(text: str) -> str:
    """Text for comparing: without case, outer spaces, or the many ways of encoding one letter."""
    return trimmed(unicodedata.normalize("NFKC", text)).casefold()


def trimmed(text: str) -> str:
    """Without outer spaces, or the invisible marks that pasting brings along."""
    if not text.isascii():
        text = text.translate(_INVISIBLE)
    return text.strip()


@lru_cache(2**16)
def header_key(header: str) -> str:
    """What the spellings of one column name share: case, spacing and punctuation aside."""
    return re.sub(r"[\s_.()\[\]]+", "_", plain(header)).strip("_?:").replace("tumor", "tumour")


def squashed(header: str) -> str:
    """A column's name without even its word breaks."""
    return header_key(header).replace("_", "").replace("-", "")


def is_blank(text: str) -> bool:
    """Whether a cell is empty, or says in so many words that its value is not known."""
    return not text[:1].isdigit() and _BLANK.fullmatch(plain(text)) is not None


def read_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma. None for anything else, and for the ambiguous 1,234."""
    if not text.isascii() and any(letter.isdigit() and not letter.isdecimal() for letter in text):
        return None  # 10² would normalise to 102.
    text = plain(text).replace("−", "-").replace("’", "'")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return None
    grouped = _GROUPED.fullmatch(text)
    if grouped:
        text = grouped["head"] + grouped["groups"].replace(grouped["mark"], "") + "." + grouped["tail"]
    elif _SPACED.fullmatch(text):
        text = re.sub("[ ']", "", text)
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or not math.isfinite(float(text)):
        return None
    return float(text)


def number_text(number: float) -> str:
    """Without the last digits that a change of unit leaves behind."""
    return f"{number:.12g}"


def read_number_list(text: str) -> tuple[float, ...] | None:
    """Several numbers in one cell. A comma between digits is decimal only where something else separates them."""
    text = plain(text).strip("[]()")
    separator = ","
    if re.search(r"[\s;/|]", text):
        separator = r",?[\s;/|]+"
    numbers = []
    for part in re.split(separator, text):
        number = read_number(part)
        if number is None:
            return None
        numbers.append(number)
    return tuple(numbers)


def read_stage(text: str, letter: StageLetter) -> str | None:
    """The main stage in 3, T3, ymrT3b or cT3N1M0, as "T3". None for Tx, N+, T3-4 and stages that do not exist."""
    text = re.sub(r"[\s_]", "", plain(text))
    if letter == "TRG":
        digits = re.findall(rf"^(?:{_STAGE_PREFIX}trg)?(\d)(?:[.,]0+)?$", text)
    elif re.fullmatch(rf"(?:{_STAGE_PREFIX}[tnm][\dx][a-d]?){{1,3}}", text):
        digits = re.findall(rf"{letter.lower()}(\d)", text)
    else:
        digits = re.findall(r"^(\d)(?:[a-d]|[.,]0+)?$", text)
    if len(digits) != 1 or int(digits[0]) > _HIGHEST_STAGE[letter]:
        return None
    return f"{letter}{digits[0]}"


def is_unstaged(text: str) -> bool:
    """Tx, Nx and the like, which say that the stage could not be assessed."""
    return re.fullmatch(rf"(?:{_STAGE_PREFIX}(?:trg|[tnm]))?\s?x", plain(text)) is not None


def stage_letter(column_name: str, values: Iterable[str]) -> StageLetter | None:
    """Which stage a column holds, from its name or from how its values are written."""
    filled = [plain(value) for value in values if not is_blank(value) and not is_unstaged(value)]
    name = squashed(column_name)
    if name == "mrn" and not column_name.startswith("mrN") and len(set(filled)) == len(filled):
        name = ""  # a medical record number, and not the N stage on MRI
    for letter in _HIGHEST_STAGE:
        stages = [value for value in filled if read_stage(value, letter)]
        word = letter.lower()
        named = re.fullmatch(
            rf"(pre|mid|post)?(clinical|pathological|mri|{_STAGE_PREFIX}){word}(stage|category)?", name
        )
        written = any(re.fullmatch(rf"{_STAGE_PREFIX}{word}\s?\d[a-d]?", value) for value in stages)
        if (named or written) and 2 * len(stages) > len(filled):
            return letter
    return None


@lru_cache(2**12)
def spelling(text: str, letter: StageLetter | None = None) -> str:
    """What the ways of typing one value share."""
    stage = letter and read_stage(text, letter)
    if stage:
        return stage
    number = read_number(text)
    if number is None:
        undotted = re.sub(r"(?<=[a-z])\.(?!\d)", "", plain(text))  # L.A.R. is LAR
        return " ".join(re.sub("[−–—]", "-", undotted).split())
    return number_text(number)


def opposites(spellings: Collection[str]) -> dict[str, frozenset[str]]:
    """Where these hold two opposite answers, such as F and male: each answer with all the ways of typing it."""
    if any(key.isdecimal() and int(key) > 1 for key in spellings):
        spellings = [key for key in spellings if not key.isdecimal()]  # beside a 2, a 1 is no yes
    for pair in _OPPOSITES:
        if all(ways.intersection(spellings) for ways in pair.values()):
            return pair
    return {}


def level_names(texts: Iterable[str]) -> dict[str, str]:
    """For each spelling, its neatest form among those typed: LAR, rather than lar or L.A.R."""
    counts = Counter(filter(None, texts))
    names: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: ("." in text, text.islower(), -counts[text], text)):
        names.setdefault(spelling(text), text)
    return dict(sorted(names.items()))
