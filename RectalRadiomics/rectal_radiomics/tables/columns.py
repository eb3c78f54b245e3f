"""One column as a declared whole: its name proposes, its values confirm, and what stays open is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rectal_radiomics.tables.answered import confirmed_values
from rectal_radiomics.tables.declaration import ColumnType, Declaration
from rectal_radiomics.tables.numbers import (
    UNKNOWN,
    Numbers,
    ask_about_mixed_units,
    familiar_measure,
    is_number,
    meaning_question,
    read_numbers,
    real_or_unknown,
    unreadable_rows,
    without_codes,
)
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import (
    NO,
    YES,
    StageLetter,
    is_blank,
    is_unstaged,
    level_names,
    number_text,
    opposites,
    spelling,
    stage_letter,
)
from rectal_radiomics.tables.vocabulary import CATEGORIES, COUNTS, proposed_moment
from rectal_radiomics.wording import listed

DATE = re.compile(r"(\d{4}[-/.]\d\d?([-/.]\d\d?)|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(\d\d)?)([ T]\d.*)?")

_FORMULA_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_SUBSTAGE = re.compile(r"(\d)\s?[a-d]?")
_NODE_WORDS = dict.fromkeys(("neg", "negative", "n-", "cn-"), "N0") | dict.fromkeys(("pos", "positive"), "N+")
_MOST_CODES = 8
_ROWS_TO_A_CODE = 4
_MOST_UNREADABLE = 0.2


@dataclass(frozen=True)
class Column:
    """A column as it was understood.

    Attributes:
        name: Its header in the sheet.
        declaration: What it holds.
        texts: Each row's value, with plain numbers; empty where it is not known.
        unreadable: The rows of a column of numbers that hold something else. Their texts are empty.
    """

    name: str
    declaration: Declaration
    texts: list[str]
    unreadable: tuple[int, ...] = ()


def read_column(sheet: Sheet, header: str, kind: ColumnType | None = None) -> Column:
    """``kind`` is the type that the column's use calls for, such as a number for a follow-up time."""
    sheet = known_cells(sheet, header, kind)
    texts = sheet.texts(header)
    declaration = sheet.declaration(header)
    kind = declaration.type or kind
    letter = declaration.stage or stage_letter(header, texts) or stage_letter(declaration.column, texts)
    filled = list(filter(None, texts))
    if letter and kind != "number":
        column = Column(header, declaration.updated(type="stage", stage=letter), as_stages(texts, letter))
    elif kind in (None, "date") and _mostly(DATE, filled):
        column = Column(header, declaration.updated(type="date"), texts)
    elif kind is None and _are_substages(filled):
        column = _category(header, declaration, [text[:1] for text in texts])
    elif kind == "number" or (kind != "text" and 2 * sum(map(is_number, filled)) > len(filled)):
        column = _numbers_or_codes(sheet, header, kind)
    else:
        column = _category(header, declaration, texts)
    if kind is None and column.declaration.type == "category":
        _ask_about_strays(sheet, column)
    known = declaration.known or proposed_moment(header, filled) or proposed_moment(declaration.column)
    return replace(column, declaration=column.declaration.updated(known=known))


def proposal(sheet: Sheet, header: str) -> Declaration:
    """How a column that is only passed on would be read. Its questions can wait until it is used."""
    try:
        return read_column(sheet, header).declaration
    except OpenQuestions:
        return sheet.declaration(header).updated(type=None)


def known_cells(sheet: Sheet, header: str, kind: ColumnType | None) -> Sheet:
    """The column alone, with every word or dash that means "not known" emptied."""
    sheet = sheet.alone(header)
    declaration = sheet.declaration(header)
    real = confirmed_values(declaration)
    texts = sheet.texts(header)
    unknown = {text for text in texts if is_blank(text) or _FORMULA_ERROR.fullmatch(text)}
    keys = {spelling(text) for text in texts if text not in unknown}
    if "-" in keys - real and not any(key.endswith("+") for key in keys):
        others = keys - {"-"}
        if kind in (None, "category") and (len(others) == 1 or others <= YES) and others and not others & NO:
            cause = f"'{declaration.column}' has only {listed(sorted(others))} and a dash."
            raise OpenQuestions([real_or_unknown(sheet, declaration, "-", cause, "it means no")])
        unknown |= {text for text in texts if spelling(text) == "-"}
    return sheet.alone(header, _blanked(texts, unknown))


def _blanked(texts: Sequence[str], unknown: set[str]) -> list[str]:
    blank = dict.fromkeys(unknown, "")
    return [blank.get(text, text) for text in texts]


def _mostly(pattern: re.Pattern[str], filled: Sequence[str]) -> bool:
    return 2 * sum(1 for text in filled if pattern.fullmatch(text)) > len(filled)


def _are_substages(filled: Sequence[str]) -> bool:
    """1a, 2, 3b and so on, under a name that does not say which stage."""
    return all(_SUBSTAGE.fullmatch(text.lower()) for text in filled) and not all(map(is_number, filled))


def as_stages(texts: list[str], letter: StageLetter) -> list[str]:
    """Without Tx and the like. Among N stages, "neg" is N0 and "pos" is N+."""
    texts = _blanked(texts, set(filter(is_unstaged, texts)))
    if letter != "N":
        return texts
    return [_NODE_WORDS.get(spelling(text), text) for text in texts]


def _ask_about_strays(sheet: Sheet, column: Column) -> None:
    """Beside F and M, the 1 and 2 of another typist are hardly two more categories."""
    declaration, levels = column.declaration, column.declaration.levels or {}
    answers = set().union(*opposites(levels).values())
    words = {key: name for key, name in levels.items() if key in answers or not key.isdecimal()}
    strays = levels.keys() - words.keys()
    if answers:
        strays |= {key for key in levels if key not in answers and key.endswith(("+", "-"))}
    names = list(dict.fromkeys(name for key, name in words.items() if key not in strays))
    if len(names) < 2:
        return
    questions = []
    for key in sorted(strays - confirmed_values(sheet.declaration(column.name))):
        meanings = {f"the same as {name}": name for name in names}
        meanings |= {"it means that the value is not known": UNKNOWN, "it is a category of its own": levels[key]}
        text = f"'{declaration.column}' is typed in several ways. What does '{levels[key]}' mean?"
        questions.append(meaning_question(sheet, declaration, levels[key], text, meanings))
    if questions:
        raise OpenQuestions(questions)


def _category(header: str, declaration: Declaration, texts: list[str]) -> Column:
    levels = level_names(texts)
    if len(levels) > 2:
        for answer, spellings in opposites(levels).items():
            levels |= dict.fromkeys(levels.keys() & spellings, answer)
    return Column(header, declaration.updated(type="category", levels=levels), texts)


def _numbers_or_codes(sheet: Sheet, header: str, asked: ColumnType | None) -> Column:
    typed = sheet.texts(header)
    numbers = without_codes(sheet, read_numbers(sheet, header))
    texts = number_texts(numbers.values)
    unreadable = unreadable_rows(typed, numbers)
    kind = asked or _kind_of_numbers(sheet, header, numbers, [typed[row] for row in unreadable])
    if kind == "category":
        for row in unreadable:
            texts[row] = typed[row]
        return _category(header, numbers.declaration.updated(unit=None), texts)
    if asked is None:
        ask_about_mixed_units(sheet, header, numbers)
    measure = familiar_measure(header, numbers.declaration.unit, numbers.filled)
    declaration = numbers.declaration
    if measure and measure.unit:
        declaration = declaration.updated(unit=measure.unit)
    return Column(header, declaration, texts, tuple(unreadable))


def number_texts(values: Sequence[float | None]) -> list[str]:
    texts = [""] * len(values)
    for row, value in enumerate(values):
        if value is not None:
            texts[row] = number_text(value)
    return texts


def _kind_of_numbers(sheet: Sheet, header: str, numbers: Numbers, unreadable: list[str]) -> ColumnType:
    """Whether they are amounts, or codes for categories."""
    values, declaration = numbers.filled, numbers.declaration
    distinct = sorted(set(values))
    named_as_amount = declaration.unit or COUNTS.occur_in(header)
    if len(distinct) <= 2 and not (named_as_amount and len(values) == len(distinct)):
        return "category"
    shown = listed(map(number_text, distinct), _MOST_CODES)
    if len(unreadable) > _MOST_UNREADABLE * (len(values) + len(unreadable)):
        cause = f"'{declaration.column}' has {len(values)} numbers and {len(unreadable)} other values"
        cause += f", such as '{unreadable[0]}', which as amounts would count as missing."
    elif declaration.unit or not all(value.is_integer() for value in distinct):
        return "number"
    elif CATEGORIES.occur_in(header) and not COUNTS.occur_in(header):
        return "category"
    elif COUNTS.occur_in(header) or len(distinct) > _MOST_CODES or len(values) < _ROWS_TO_A_CODE * len(distinct):
        return "number"
    else:
        cause = f"'{declaration.column}' has only the values {shown}."
    choices = (
        Answer("codes for categories, each with its own effect", declaration.column, "type", "category"),
        Answer("amounts, with one slope", declaration.column, "type", "number"),
    )
    raise OpenQuestions([Question(sheet.path, f"{cause} Are they categories or amounts?", choices)])
