"""Coding a clinical column as a model's term. Nothing here sees the outcome."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np
from scipy.stats import skew

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.terms import CategoryTerm, Level, NumberTerm
from rectal_radiomics.tables.columns import Column
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.numbers import familiar_measure
from rectal_radiomics.tables.units import without_unit
from rectal_radiomics.tables.values import (
    StageLetter,
    header_key,
    is_blank,
    level_names,
    opposites,
    plain,
    read_number,
    read_stage,
    spelling,
)

FEWEST_IN_A_STAGE = 5
_MOST_LEVELS = 12
_SKEWED = 1.5
_ROMAN = re.compile(r"(0|i{1,3}|iv)([a-c]?)")
_ROMAN_ORDER = ("0", "i", "ii", "iii", "iv")
_LABELS = {
    "cea": "CEA",
    "emvi": "EMVI",
    "crm": "CRM",
    "mrf": "MRF",
    "bmi": "BMI",
    "ct": "Clinical T stage",
    "cn": "Clinical N stage",
}


def code_column(column: Column) -> NumberTerm | CategoryTerm | None:
    """A term without coefficients; None where every patient has the same value."""
    filled = [text for text in column.texts if text]
    declaration = column.declaration
    if len(set(filled)) < 2:
        return None
    if declaration.type == "number":
        term = _number(column.name, declaration.unit or "", np.array(filled, dtype=float))
        return term.model_copy(update={"missing": _codes_for_unknown(declaration) or None})
    if declaration.stage:
        levels = _stage_levels(filled, declaration.stage)
    else:
        levels = _text_levels(column.name, filled)
    if len(levels) < 2:
        return None
    return CategoryTerm(name=column.name, label=label_for(column.name), levels=tuple(levels), stage=declaration.stage)


def _codes_for_unknown(declaration: Declaration) -> tuple[float, ...]:
    answered = [code for code, meaning in (declaration.levels or {}).items() if is_blank(meaning)]
    numbers = map(read_number, [*(declaration.missing or ()), *answered])
    return tuple(sorted({number for number in numbers if number is not None}))


def label_for(name: str, unit: str = "") -> str:
    """Words from a name like tumour_length_cm; any other name is already as its owner wants it, but for the unit."""
    quantity = name
    if unit:
        quantity = name[: len(without_unit(name))] or name
    if header_key(quantity) in _LABELS:
        return _LABELS[header_key(quantity)]
    if not re.fullmatch(r"[a-z]{3,}(_[a-z0-9]+)*", quantity):
        return quantity
    first, *others = (_LABELS.get(word, word) for word in quantity.split("_"))
    if first in ("pre", "mid", "post") and others:
        first += "-treatment"
    return " ".join([first[0].upper() + first[1:], *others])


def _number(name: str, unit: str, values: np.ndarray) -> NumberTerm:
    measure = familiar_measure(name, unit or None, values.tolist())
    limits = None
    if measure:
        limits = measure.limits
        values = values[(limits[0] <= values) & (values <= limits[1])]
    transform: Literal["none", "log1p"] = "none"
    if values.min() >= 0 and values.max() > 5 and np.ptp(values) > 0 and skew(values) > _SKEWED:
        transform = "log1p"
    return NumberTerm(name=name, label=label_for(name, unit), unit=unit, limits=limits, transform=transform)


def _stage_levels(texts: Sequence[str], letter: StageLetter) -> list[Level]:
    """Stages in order, with each rare one joined to its smaller neighbour."""
    uncounted = {plain(text) for text in texts if text.endswith("+")}
    if letter == "N" and uncounted:
        return [Level(name="N0"), Level(name="N+", includes=("N1", "N2", "N3", *sorted(uncounted - {"n+"})))]
    counts = Counter(filter(None, (read_stage(text, letter) for text in texts)))
    groups = [[stage] for stage in sorted(counts)]
    while len(groups) > 2:
        sizes = [sum(map(counts.__getitem__, group)) for group in groups]
        rarest = int(np.argmin(sizes))
        if sizes[rarest] >= FEWEST_IN_A_STAGE:
            break
        neighbours = [position for position in (rarest - 1, rarest + 1) if 0 <= position < len(groups)]
        first = min(rarest, min(neighbours, key=sizes.__getitem__))
        groups[first : first + 2] = [groups[first] + groups[first + 1]]
    return list(map(_stage_level, groups))


def _stage_level(stages: list[str]) -> Level:
    if len(stages) == 1:
        return Level(name=stages[0])
    return Level(name=f"{stages[0]}-{stages[-1][-1]}", includes=tuple(stages))


def _text_levels(name: str, texts: Sequence[str]) -> list[Level]:
    """Answers in their natural order, and other levels with the commonest first, as the reference."""
    names, spellings = level_names(texts), Counter(map(spelling, texts))
    answers = opposites(spellings)
    levels = [Level(name=answer, includes=tuple(sorted(ways - {answer}))) for answer, ways in answers.items()]
    for key in chain.from_iterable(answers.values()):
        del spellings[key]
    if len(spellings) > _MOST_LEVELS:
        raise InputError(
            f"The clinical column '{name}' has {len(spellings)} different values that are not all numbers",
            f"group them into at most {_MOST_LEVELS}, or leave the column out.",
        )
    if all(read_number(key) is not None for key in spellings):
        order = sorted(spellings, key=float)
    elif all(map(_ROMAN.fullmatch, spellings)):
        order = sorted(spellings, key=lambda key: (_ROMAN_ORDER.index(key.rstrip("abc")), key))
    else:
        order = sorted(spellings, key=lambda key: (-spellings[key], key))
    return levels + [Level(name=names[key]) for key in order]
