"""Reading any table against what a model stores of its own terms: their names, units, levels and moment."""

from collections.abc import Collection
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from rectal_radiomics.cohort.feature_table import BOOKKEEPING, respelt, with_declarations
from rectal_radiomics.cohort.table import Cohort, names_contours
from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.term_columns import term_column
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm
from rectal_radiomics.names import BEFORE_TREATMENT, is_later, is_radiomic
from rectal_radiomics.tables.answered import renamed, with_cells
from rectal_radiomics.tables.columns import Column, proposal
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.identity import is_private
from rectal_radiomics.tables.numbers import feature_texts
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question, Questionnaire
from rectal_radiomics.tables.settings import SETTINGS_COLUMN
from rectal_radiomics.tables.sheet import ID_HEADERS, Sheet
from rectal_radiomics.tables.site_columns import describes_acquisition
from rectal_radiomics.tables.units import conversion
from rectal_radiomics.tables.values import header_key, squashed
from rectal_radiomics.tables.vocabulary import quantity_key

ClinicalTerm = NumberTerm | CategoryTerm

_MOST_CHOICES = 12


def read_for_model(sheet: Sheet, model: Model, besides: Collection[str] = ()) -> Sheet:
    """The table with a column for each of the model's terms, under the term's name and in its unit.

    Args:
        sheet: A table of values. A cohort table gets only its answers applied; give its cohort to ``cohort_for_model``.
        model: The model.
        besides: Columns that hold something else, such as the outcome.

    Raises:
        OpenQuestions: Where a column's unit, codes or name are in doubt.
    """
    sheet = with_declarations(sheet)
    if names_contours(sheet):
        return sheet
    return values_for_model(sheet, model, besides)


def values_for_model(
    sheet: Sheet, model: Model, besides: Collection[str] = (), *, ask_for_columns: bool = True
) -> Sheet:
    """As ``read_for_model``, for a table whose answers are applied and whose features are its own columns."""
    sheet = respelt(sheet, [*model.feature_columns, SETTINGS_COLUMN])
    present = filter(set(sheet.headers).__contains__, model.feature_columns)
    sheet = with_cells(sheet, {name: feature_texts(sheet, name) for name in present})
    if not ask_for_columns:
        besides = sheet.headers
    return _with_terms(sheet, model, besides, contours=False)


def cohort_for_model(cohort: Cohort, model: Model) -> Cohort:
    """The cohort with its clinical values as ``read_for_model`` gives them."""
    return cohort.with_clinical(_with_terms(cohort.clinical, model, (), contours=True))


def _with_terms(sheet: Sheet, model: Model, besides: Collection[str], *, contours: bool) -> Sheet:
    headers = {term.name: _header_of(sheet, term, model) for term in model.clinical_terms}
    taken = {*headers.values(), *map(sheet.find, besides)}
    questionnaire = Questionnaire()
    columns: list[Column] = []
    for term in model.clinical_terms:
        header = headers[term.name]
        with questionnaire.gathering():
            if header:
                columns.append(term_column(sheet, header, term))
            elif not _is_measured(term, sheet, contours):
                _ask_for_column(sheet, term, [other for other in sheet.headers if other not in taken])
    questionnaire.ask()
    for column in columns:
        _refuse_later(column, model)

    units = {term.name: getattr(term, "unit", "") or None for term in model.clinical_terms}
    names = {header: header for header in sheet.headers}
    names |= {str(headers[column.name]): column.name for column in columns}
    sheet = with_cells(renamed(sheet, names), {column.name: column.texts for column in columns})
    converted = {
        column.name: Declaration(column=column.declaration.column, unit=units[column.name]) for column in columns
    }
    understood = (*sheet.understood, *(column.declaration for column in columns))
    return replace(sheet, declared={**sheet.declared, **converted}, answered=True, understood=understood)


def _header_of(sheet: Sheet, term: ClinicalTerm, model: Model) -> str | None:
    """The column with the term's name, which may add a unit, or the visit that the model is about."""
    if term.name in sheet.headers:
        return term.name
    measured = getattr(term, "measured", None) or ""
    others = [header for header in sheet.headers if not is_radiomic(header) and header_key(header) != measured]
    names = [term.name]
    if model.moment == BEFORE_TREATMENT or measured.startswith("pre_"):
        names.append(f"pre_{term.name}")
    for name in names:
        matches = [header for header in others if squashed(header) == squashed(name)]
        matches = matches or [header for header in others if quantity_key(header) == quantity_key(name)]
        if len(matches) > 1:
            cause = f"'{matches[0]}' and '{matches[1]}' in {sheet.path} could both be {term.name}"
            raise InputError(cause, "rename or remove one of the columns.")
        if matches:
            return matches[0]
    return None


def _is_measured(term: ClinicalTerm, sheet: Sheet, contours: bool) -> bool:
    return isinstance(term, NumberTerm) and term.measured is not None and (contours or bool(sheet.find(term.measured)))


def _ask_for_column(sheet: Sheet, term: ClinicalTerm, others: list[str]) -> None:
    """With no column that could be the term, each patient is told that its value is missing."""
    choices: list[tuple[Path, Answer]] = []
    for header in sorted(filter(_is_clinical, others), key=lambda other: -_likeness(other, term)):
        if len(choices) < _MOST_CHOICES and _could_hold(sheet, header, term):
            column = sheet.declaration(header).column
            choices.append((sheet.alone(header).path, Answer(f"it is in {column}", column, "name", term.name)))
    if choices:
        table = choices[0][0]
        text = f"{table} has no column '{term.name}'; add it, or say which column holds it."
        raise OpenQuestions([Question(table, text, tuple(answer for path, answer in choices if path == table))])


def _is_clinical(header: str) -> bool:
    if is_radiomic(header) or describes_acquisition(header) or header.startswith("diagnostics_"):
        return False
    return header_key(header) not in (*ID_HEADERS, *BOOKKEEPING)


def _likeness(header: str, term: ClinicalTerm) -> float:
    return SequenceMatcher(None, quantity_key(header), quantity_key(term.name)).ratio()


def _could_hold(sheet: Sheet, header: str, term: ClinicalTerm) -> bool:
    if is_private(sheet.declaration(header), sheet.texts(header)):
        return False
    found = proposal(sheet, header)
    if found.role == "id":
        return False
    if isinstance(term, NumberTerm):
        if found.unit and term.unit and conversion(found.unit, term.unit) is None:
            return False
        return found.type in (None, "number") or (found.type == "category" and len(sheet.rows) < 3)
    if found.type == "stage":
        return found.stage == term.stage
    return found.type in (None, "category") or (found.type == "number" and len(set(sheet.texts(header))) < 7)


def _refuse_later(column: Column, model: Model) -> None:
    known = column.declaration.known
    if known and model.moment and is_later(known, model.moment):
        raise InputError(
            f"'{column.declaration.column}' is known only {known}, and '{model.name}' predicts {model.moment}",
            f"give the {column.name} from {model.moment}.",
        )
