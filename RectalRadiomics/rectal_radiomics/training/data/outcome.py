"""Outcomes, as clinicians type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import AFTER_SURGERY
from rectal_radiomics.tables.columns import Column, read_column
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import NO, YES, header_key, spelling
from rectal_radiomics.training.data.events import Values, evident_events, find_events
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.wording import lower_first

_MOST_VALUES = 12


@dataclass(frozen=True)
class Naming:
    short: str
    """For legends."""
    title: str


_FAMILIAR = {
    "pcr|(pathologic(al)?_)?complete_response": Naming("pCR", "pathological complete response"),
    "pgr|good_response": Naming("Good response", "good response"),
    "lnm|nodes?|(lymph_)?node_(metastas[ie]s|positive)|yp?n": Naming("Node metastasis", "node metastasis"),
    "pni|perineural(_invasion)?": Naming("Perineural invasion", "perineural invasion"),
}
FAMILIAR_TITLES = frozenset(naming.title for naming in _FAMILIAR.values())


@dataclass(frozen=True)
class Outcome:
    column: str
    values: Floats
    """For each row, 1 for the event, 0 for none and NaN where it is not known."""
    labels: tuple[str, str]
    title: str
    """Completes "Probability of ...". """
    declaration: Declaration = field(default_factory=Declaration)


def read_outcome(sheet: Sheet, header: str, event: Sequence[str] = (), *, timed: bool = False) -> Outcome:
    """``event`` names the values that count as the event. With ``timed`` the event is the end of survival."""
    sheet = sheet.alone(header)
    distinct = len(set(map(spelling, sheet.texts(header))))
    if distinct > 3 * _MOST_VALUES:
        raise _not_an_event(header, distinct)
    column = read_column(sheet, header, "category")
    values = _values(sheet, column, timed)
    events = find_events(values, event)
    numbers = np.full(len(column.texts), np.nan)
    for row, text in enumerate(column.texts):
        if text:
            numbers[row] = spelling(text, values.letter) in events

    naming = familiar(header)
    declaration = column.declaration.updated(role="outcome", event=tuple(values.shown[key] for key in sorted(events)))
    if naming.title in FAMILIAR_TITLES:
        declaration = declaration.updated(known=sheet.declaration(header).known or AFTER_SURGERY)
    others = values.shown.keys() - events
    if events <= YES and others <= NO:
        return Outcome(header, numbers, (_without(naming), naming.short), naming.title, declaration)
    absent, present = values.words(others), values.words(events)
    subject = header.replace("_", " ")
    labels = (absent, present)
    if present[0].isdigit():
        labels = (f"{subject} = {absent}", f"{subject} = {present}")
    title = f"{subject} = {present}"
    # In a column named pcr, "pCR" is that outcome, but "residual" or 2 may be anything.
    restates_name = all(familiar(key.rstrip("+")).title == naming.title for key in events)
    if events == evident_events(values) and (values.letter or restates_name):
        title = naming.title
    return Outcome(header, numbers, labels, title, declaration)


def familiar(name: str) -> Naming:
    for pattern, naming in _FAMILIAR.items():
        if re.fullmatch(pattern, header_key(name)):
            return naming
    words = name.replace("_", " ")
    return Naming(words, words)


def _without(naming: Naming) -> str:
    if naming.title in FAMILIAR_TITLES:
        return f"No {lower_first(naming.short)}"
    return f"No {naming.short}"


def _values(sheet: Sheet, column: Column, timed: bool) -> Values:
    letter = column.declaration.stage
    shown = {spelling(text, letter): text for text in column.texts if text}
    shown |= {key: key for key in shown if letter or key.isdecimal()}
    if len(shown) > _MOST_VALUES:
        raise _not_an_event(column.name, len(shown))
    if len(shown) > 1:
        return Values(sheet, column.name, dict(sorted(shown.items())), letter, timed)
    if not shown:
        raise InputError(f"The outcome '{column.name}' has no values", "fill it in, or bring it in with --join.")
    cause = f"The outcome '{column.name}' has only the value '{next(iter(shown.values()))}'"
    if "" in sheet.texts(column.name) and not shown.keys() & NO:
        choice = Answer("an empty cell means that it did not happen", column.declaration.column, "empty", "no")
        raise OpenQuestions([Question(sheet.path, f"{cause}, and empty cells. Do those mean no?", (choice,))])
    raise InputError(cause, "a model needs patients with and without the event.")


def _not_an_event(header: str, distinct: int) -> InputError:
    return InputError(
        f"The outcome '{header}' has {distinct} different values",
        "name a column that says whether the event happened, and give a follow-up time as --time.",
    )
