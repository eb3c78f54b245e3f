"""Coding a clinical column as a model's term. Nothing here sees the outcome."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.stats import skew

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from rectal_radiomics.tables.values import (
    StageLetter,
    header_key,
    is_blank,
    plain,
    read_number,
    read_stage,
    stage_letter,
)
from rectal_radiomics.training.data.outcome import NO, YES, spelling

FEWEST_IN_A_STAGE = 5
_MOST_LEVELS = 12
_SKEWED = 1.5
_CODES_FOR_UNKNOWN = (-9999, -999, -99, 999, 9999)
_ROMAN = re.compile(r"(0|i{1,3}|iv)[a-c]?")
_SYNONYMS = {"no": NO, "yes": YES}, {"female": {"f", "female", "woman"}, "male": {"m", "male", "man"}}
_UNITS = {"ml": "mL", "cm": "cm", "mm": "mm", "percent": "%", "years": "years", "months": "months", "days": "days"}
_FAMILIAR = {  # unit, and what is possible at all
    r"age(_years)?": ("years", (1, 120)),
    r"(pre_|post_)?cea(_ng_?/?_?ml)?": ("ng/mL", (0, 100_000)),
    r".*length_cm": ("cm", (0, 30)),
    r".*volume_ml": ("mL", (0, 5000)),
    r"lnr|.*node_ratio": ("", (0, 1)),
}
_LABELS = {
    "cea": "CEA",
    "emvi": "EMVI",
    "crm": "CRM",
    "mrf": "MRF",
    "bmi": "BMI",
    "ct": "Clinical T stage",
    "cn": "Clinical N stage",
}


def code_column(name: str, texts: Sequence[str]) -> NumberTerm | CategoryTerm | None:
    """A term without coefficients; None where every patient has the same value."""
    filled = [text for text in texts if not is_blank(text)]
    if letter := stage_letter(name, filled):
        return _category(name, _stage_levels(filled, letter), letter)
    numbers = [number for text in filled if (number := read_number(text)) is not None]
    if len(set(numbers)) > 2 and 2 * len(numbers) > len(filled):
        return _number(name, np.array(numbers))
    return _category(name, _text_levels(name, filled), None)


def _label(name: str) -> str:
    """Words from a name like tumour_length_cm; any other name is already as its owner wants it."""
    if header_key(name) in _LABELS:
        return _LABELS[header_key(name)]
    if not re.fullmatch(r"[a-z]{3,}(_[a-z0-9]+)*", name):
        return name
    words = name.split("_")
    words = words[:-1] if len(words) > 1 and words[-1] in _UNITS else words
    return re.sub(r"^(pre|mid|post) ", r"\1-treatment ", " ".join(words)).capitalize()


def _number(name: str, values: np.ndarray) -> NumberTerm:
    key = header_key(name)
    unit = _UNITS.get(key.rpartition("_")[2], "")
    limits: tuple[float, float] | None = None
    for pattern, (usual_unit, (low, high)) in _FAMILIAR.items():
        # A column that is mostly beyond the limits is in some other unit.
        if re.fullmatch(pattern, key) and np.mean((low <= values) & (values <= high)) >= 0.9:
            unit, limits = usual_unit, (low, high)
            break
    if limits := limits or _limits_without_codes(values):
        values = values[(limits[0] <= values) & (values <= limits[1])]
    long_tail = values.min() >= 0 and values.max() > 5 and skew(values) > _SKEWED
    return NumberTerm(
        name=name, label=_label(name), unit=unit, limits=limits, transform="log1p" if long_tail else "none"
    )


def _limits_without_codes(values: np.ndarray) -> tuple[float, float] | None:
    """Limits that shut out a -99 or 999 lying far from all real values, if there is one."""
    real = values[~np.isin(values, _CODES_FOR_UNKNOWN)]
    if not real.size:
        return None
    low, high = float(real.min() - 3 * np.ptp(real)), float(real.max() + 3 * np.ptp(real))
    return (low, high) if values.min() < low or values.max() > high else None


def _category(name: str, levels: list[Level], letter: StageLetter | None) -> CategoryTerm | None:
    return CategoryTerm(name=name, label=_label(name), levels=tuple(levels), stage=letter) if len(levels) > 1 else None


def _stage_levels(texts: Sequence[str], letter: StageLetter) -> list[Level]:
    """Stages in order, with each rare one joined to its smaller neighbour."""
    counts = Counter(stage for text in texts if (stage := read_stage(text, letter)))
    if letter == "N" and (uncounted := {plain(text) for text in texts if text.endswith("+")}):
        return [Level(name="N0"), Level(name="N+", includes=("N1", "N2", "N3", *sorted(uncounted - {"n+"})))]
    groups = [[stage] for stage in sorted(counts)]
    while len(groups) > 2:
        sizes = [sum(counts[stage] for stage in group) for group in groups]
        if sizes[rarest := int(np.argmin(sizes))] >= FEWEST_IN_A_STAGE:
            break
        neighbour = min((i for i in (rarest - 1, rarest + 1) if 0 <= i < len(groups)), key=sizes.__getitem__)
        first = min(rarest, neighbour)
        groups[first : first + 2] = [groups[first] + groups[first + 1]]
    return [
        Level(name=f"{group[0]}-{group[-1][-1]}", includes=tuple(group)) if group[1:] else Level(name=group[0])
        for group in groups
    ]


def _text_levels(name: str, texts: Sequence[str]) -> list[Level]:
    """Answers in their natural order, and other levels with the commonest first, as the reference."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        spellings[spelling(text)][text] += 1
    for synonyms in _SYNONYMS:
        if all(spellings.keys() & words for words in synonyms.values()) and spellings.keys() <= set().union(
            *synonyms.values()
        ):
            return [
                Level(name=level, includes=tuple(sorted(set(words) - {level}))) for level, words in synonyms.items()
            ]
    if len(spellings) > _MOST_LEVELS:
        raise InputError(
            f"The clinical column '{name}' has {len(spellings)} different values that are not all numbers; "
            f"group them into at most {_MOST_LEVELS}, or leave the column out."
        )
    if all(read_number(key) is not None for key in spellings):
        order = sorted(spellings, key=float)
    elif all(map(_ROMAN.fullmatch, spellings)):
        order = sorted(
            spellings, key=lambda key: re.sub("i+v?", lambda roman: str(len(roman[0].replace("v", "iii"))), key)
        )
    else:
        order = sorted(spellings, key=lambda key: (-spellings[key].total(), key))
    return [_level(spellings[key]) for key in order]


def _level(spellings: Counter[str]) -> Level:
    name = spellings.most_common(1)[0][0]
    return Level(name=name, includes=tuple(sorted({text.casefold() for text in spellings} - {name.casefold()})))
