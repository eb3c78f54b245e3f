"""Numbers and stages, as clinicians type them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

StageLetter = Literal["T", "N", "M", "TRG"]

# Not "none" or "-", which are answers.
_BLANKS = frozenset({"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "missing", "unknown", "?"})
_HIGHEST_STAGE: dict[StageLetter, int] = {"T": 4, "N": 3, "M": 1, "TRG": 5}
_STAGE_PREFIX = r"y?(?:mr|[cpmur])?"
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def plain(text: str) -> str:
    """Text for comparing: without case, outer spaces, or the many ways of encoding one letter."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def header_key(header: str) -> str:
    """What the spellings of one column name share: case, spacing and punctuation aside."""
    return re.sub(r"[\s_.()\[\]]+", "_", plain(header)).strip("_").replace("tumor", "tumour")


def squashed(header: str) -> str:
    """A column's name without even its word breaks."""
    return header_key(header).replace("_", "").replace("-", "")


def is_blank(text: str) -> bool:
    return plain(text) in _BLANKS


def read_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma. None for anything else, and for the ambiguous 1,234."""
    raised = any(letter.isdigit() and not letter.isdecimal() for letter in text)  # 10² would normalise to 102.
    text = plain(text).replace("−", "-")
    if raised or _THOUSANDS_OR_DECIMALS.fullmatch(text):
        return None
    if grouped := re.fullmatch(r"([+-]?\d{1,3})([., '])(\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)", text):
        text = grouped[1] + grouped[3].replace(grouped[2], "") + "." + grouped[4]
    text = text.replace(",", ".")
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", text):
        return None
    number = float(text)
    return number if math.isfinite(number) else None


def read_number_list(text: str) -> tuple[float, ...] | None:
    """Several numbers in one cell. A comma between digits is decimal only where something else separates them."""
    text = plain(text).strip("[]()")
    parts = re.split(r",?[\s;/|]+", text) if re.search(r"[\s;/|]", text) else text.split(",")
    numbers = [number for part in parts if (number := read_number(part)) is not None]
    return tuple(numbers) if len(numbers) == len(parts) else None


def read_stage(text: str, letter: StageLetter) -> str | None:
    """The main stage in 3, T3, ymrT3b or cT3N1M0, as "T3". None for Tx, N+, T3-4 and stages that do not exist."""
    text = re.sub(r"[\s_]", "", plain(text))
    if letter == "TRG":
        found = re.fullmatch(rf"(?:{_STAGE_PREFIX}trg)?(\d)(?:[.,]0+)?", text)
    elif re.fullmatch(rf"(?:{_STAGE_PREFIX}[tnm][\dx][a-d]?){{1,3}}", text):
        found = re.search(rf"{letter.lower()}(\d)", text) if len(re.findall(rf"{letter.lower()}\d", text)) < 2 else None
    else:
        found = re.fullmatch(r"(\d)(?:[a-d]|[.,]0+)?", text)
    return f"{letter}{found[1]}" if found and int(found[1]) <= _HIGHEST_STAGE[letter] else None


def stage_letter(column_name: str, values: Iterable[str]) -> StageLetter | None:
    """Which stage a column holds, from its name or from how its values are written."""
    filled = [plain(value) for value in values if not is_blank(value)]
    name = squashed(column_name)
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


def spelling(text: str, letter: StageLetter | None = None) -> str:
    """What the ways of typing one value share."""
    stage = letter and read_stage(text, letter)
    if stage:
        return stage
    number = read_number(text)
    if number is None:
        return " ".join(plain(text).replace("−", "-").split())
    return f"{number:.12g}"
