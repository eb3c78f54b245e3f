"""Which column names the patients, and which columns could tell who they are."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import is_radiomic
from rectal_radiomics.tables.columns import DATE
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.numbers import is_number
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import ID_HEADERS, Sheet
from rectal_radiomics.tables.site_columns import describes_acquisition, site_kind
from rectal_radiomics.tables.units import header_unit
from rectal_radiomics.tables.values import is_blank, plain, squashed, stage_letter
from rectal_radiomics.tables.vocabulary import CATEGORIES, CHANGING, NUMBERING, OUTCOMES, PRIVATE, STUDY_ID, UNCHANGING
from rectal_radiomics.wording import listed

_UNNAMED = re.compile(r"column_\d+|Unnamed: \d+")
_FILE = re.compile(r".*\.[a-zA-Z][\w.]{1,7}")
_FRACTIONAL = re.compile(r"[+-]?\d*[.,]\d*[1-9]\d*([eE][+-]?\d+)?")
_CONTACT = re.compile(r".*(\S@\S+\.\w|\d[\d -]{8,}\d|\w\^\w).*")
_PERSONS_NAME = re.compile(r"[^\W\d_][^\W\d_'.-]*[.,]?( [^\W\d_][^\W\d_]*[.,]?([-'][^\W\d_]+)?){1,3}")
_LONGEST_LEVEL = 60
_FEWEST_TO_JUDGE_BY = 8
_MOST_SITES_TO_A_PATIENT = 0.7
_LATEST_BIRTH = 1990


def id_header(sheet: Sheet, asked: str | None = None, *, besides: Collection[str] = ()) -> str | None:
    """The patient column; None only where no column could be one, so that rows may be numbered.

    Args:
        sheet: The table, with its answers applied.
        asked: The column that the user named.
        besides: Columns that are known to be something else.
    """
    if asked:
        header = sheet.find(asked)
        if header is None:
            raise InputError(f"{sheet.path} has no column '{asked}'", "give the name of its patient column as --id.")
        return header
    declared = [header for header, declaration in sheet.declared.items() if declaration.role == "id"]
    if len(declared) > 1:
        raise InputError(f"{listed(declared)} are each declared to be the ID of {sheet.path}", "keep one.")
    if declared:
        return declared[0]
    free = [header for header in sheet.headers if header not in besides and sheet.declaration(header).role is None]
    for name in ID_HEADERS:
        header = sheet.find(name)
        if header in free:
            return header
    candidates = [header for header in free if _could_be_id(sheet, header)]
    evident = [header for header in candidates if STUDY_ID.fullmatch(squashed(header)) and not PRIVATE.occur_in(header)]
    if len(evident) == 1:
        return evident[0]
    if len(candidates) == 1 and _UNNAMED.fullmatch(candidates[0]) and _counts_rows(sheet.texts(candidates[0])):
        return candidates[0]
    if candidates:
        raise OpenQuestions([id_question(sheet, candidates)])
    return None


def id_question(sheet: Sheet, candidates: Sequence[str]) -> Question:
    columns = [sheet.declaration(header).column for header in candidates]
    choices = [Answer(f"{column} is the ID, and may appear in results", column, "role", "id") for column in columns]
    if len(columns) == 1:
        choices.append(Answer("leave it out, and number the rows", columns[0], "role", "private"))
    text = f"{sheet.path} has no column named 'patient'. Which column holds the patient's ID?"
    return Question(sheet.path, text, tuple(choices), flag="--id")


def _could_be_id(sheet: Sheet, header: str) -> bool:
    if is_false_site(sheet, header):
        return True
    if is_radiomic(header) or header.startswith("diagnostics_") or describes_acquisition(header):
        return False
    texts = sheet.texts(header)
    if any(_FRACTIONAL.fullmatch(text) for text in texts[:20]):
        return False
    filled = [text for text in texts if text]
    if 2 * len(filled) <= len(texts) or any(_FILE.fullmatch(text) for text in filled[:1]):
        return False
    if STUDY_ID.fullmatch(squashed(header)):
        return True
    if 4 * len(set(filled)) < len(filled) or DATE.fullmatch(filled[0]) or stage_letter(header, filled):
        return False
    clinical = CATEGORIES.occur_in(header) or CHANGING.occur_in(header) or UNCHANGING.occur_in(header)
    if PRIVATE.occur_in(header) or _UNNAMED.fullmatch(header):
        return True
    if clinical or header_unit(header) or len(set(filled)) < len(filled) * 0.9:
        return NUMBERING.occur_in(header) and header == sheet.headers[0]
    if header == sheet.headers[0] or NUMBERING.occur_in(header):
        return True
    return len(filled) >= _FEWEST_TO_JUDGE_BY and not any(map(is_number, filled))


def is_false_site(sheet: Sheet, header: str) -> bool:
    """Named like a site, as ``hospital_id`` is, but with a value for nearly every patient: a record number."""
    return bool(site_kind(header)) and sheet.declaration(header).role != "site" and _is_personal(sheet.texts(header))


def _is_personal(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if not is_blank(text)]
    return len(filled) >= _FEWEST_TO_JUDGE_BY and len(set(filled)) > _MOST_SITES_TO_A_PATIENT * len(filled)


def _counts_rows(texts: Sequence[str]) -> bool:
    """As the index that pandas and R write does."""
    return any(list(texts) == list(map(str, range(start, start + len(texts)))) for start in (0, 1))


def patient_ids(sheet: Sheet, header: str | None) -> list[str]:
    """Each row's patient, as text; where the table has no such column, its position."""
    if header is None:
        return [str(position) for position in range(1, len(sheet.rows) + 1)]
    ids = [unicodedata.normalize("NFC", text) for text in sheet.texts(header)]
    if not all(ids):
        line = sheet.lines[ids.index("")]
        raise InputError(f"Row {line} of {sheet.path} has no {header}", "fill it in, or remove the row.")
    return ids


def alike_ids(theirs: Iterable[str], ours: Iterable[str]) -> dict[str, str]:
    """Each of their IDs that we lack, with the only one of ours that differs just in zeros, case, spaces or dashes."""
    by_key = defaultdict(set)
    for patient in ours:
        by_key[loose_id(patient)].add(patient)
    pairs = {}
    for patient in theirs:
        alike = by_key[loose_id(patient)]
        if len(alike) == 1 and patient not in alike:
            (pairs[patient],) = alike
    return pairs


def loose_id(patient: str) -> tuple[str, ...]:
    """Its words and numbers, so that 1-12 stays apart from 11-2."""
    return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", plain(patient)))


def id_declaration(sheet: Sheet, header: str) -> Declaration:
    return Declaration(column=sheet.declaration(header).column, role="id")


def refuse_repeats(sheet: Sheet, keys: Iterable[str], remedy: str) -> None:
    lines = defaultdict(list)
    for key, line in zip(keys, sheet.lines, strict=True):
        lines[key].append(str(line))
    repeats = [f"{key} in rows {' and '.join(found)}" for key, found in lines.items() if len(found) > 1]
    if repeats:
        raise InputError(f"{sheet.path} repeats {listed(repeats, 10)}", f"{remedy}.")


def is_private(declaration: Declaration, texts: Sequence[str]) -> bool:
    """Whether a column holds names, birth dates, record numbers or free text. ``texts`` has one for each patient."""
    if declaration.role or declaration.type:
        return declaration.role == "private"
    header = declaration.column
    if PRIVATE.occur_in(header):
        return not stage_letter(header, texts)
    filled = [text for text in texts if not is_blank(text)]
    if not filled or describes_acquisition(header):
        return bool(site_kind(header)) and _is_personal(filled)
    dates = [text for text in filled if DATE.fullmatch(text)]
    if 2 * len(dates) > len(filled):
        return _are_birth_dates(dates)
    words = [text for text in filled if not is_number(text)]
    if any(len(text) > _LONGEST_LEVEL or _CONTACT.fullmatch(text) for text in words):
        return True
    if len(set(filled)) <= len(filled) / 2:
        return False
    if 2 * len(words) <= len(filled):
        measured = header_unit(header) or CHANGING.occur_in(header)
        return all(re.fullmatch(r"\d{6,}|0\d{3,}", text) for text in filled) and not measured
    if stage_letter(header, filled) or CATEGORIES.occur_in(header) or OUTCOMES.occur_in(header):
        return False
    return len(filled) >= _FEWEST_TO_JUDGE_BY or any(map(_could_be_personal, words))


def _are_birth_dates(dates: Sequence[str]) -> bool:
    """No scan or operation in a study of MRI is that old."""
    years = re.findall(r"\b\d{4}\b", " ".join(dates))
    if years:
        return 2 * sum(int(year) < _LATEST_BIRTH for year in years) > len(years)
    short_years = [int(re.findall(r"\d+", date)[-1]) for date in dates]
    return 2 * sum(35 < year < _LATEST_BIRTH % 100 for year in short_years) > len(dates)


def _could_be_personal(text: str) -> bool:
    named = _PERSONS_NAME.fullmatch(text) and all(word[0].isupper() for word in text.split())
    return bool(named) or len(text.split()) > 3 or re.search(r"\d{4}", text) is not None
