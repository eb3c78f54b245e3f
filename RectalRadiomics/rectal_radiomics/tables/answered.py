"""A table with its owner's answers applied: columns renamed or dropped, and codes replaced by what they mean."""

from collections.abc import Mapping
from dataclasses import replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.decimals import with_point
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.site_columns import CENTRE, site_kind
from rectal_radiomics.tables.units import header_unit
from rectal_radiomics.tables.values import is_blank, spelling


def with_answers(sheet: Sheet) -> Sheet:
    if sheet.answered or not sheet.declared:
        return sheet
    names, declared, dropped = {}, {}, []
    for header in sheet.headers:
        declaration = sheet.declaration(header)
        if declaration.role in ("private", "ignored"):
            dropped.append(declaration)
            continue
        names[header] = _name(declaration)
        if header in sheet.declared:
            declared[names[header]] = declaration
    sheet = renamed(sheet, names)
    cells = {name: _meanings(sheet.texts(name), declaration) for name, declaration in declared.items()}
    return replace(with_cells(sheet, cells), declared=declared, answered=True, understood=tuple(dropped))


def _name(declaration: Declaration) -> str:
    if declaration.name:
        return declaration.name
    if declaration.role == "site" and not site_kind(declaration.column):
        return CENTRE
    return declaration.column


def _meanings(texts: list[str], declaration: Declaration) -> list[str]:
    meanings = {spelling(code): level for code, level in (declaration.levels or {}).items()}
    meanings |= {spelling(code): "" for code in declaration.missing or ()}
    if declaration.empty:
        meanings[""] = declaration.empty
    if declaration.decimal:
        texts = [with_point(text, declaration.decimal) for text in texts]
    if not meanings:
        return texts
    return [meanings.get(spelling(text), text) for text in texts]


def carried_over(declaration: Declaration, name: str) -> Declaration:
    """What is still to be said of a column once its answered cells have been written to another table."""
    meanings = declaration.levels or {}
    event = [meanings.get(value, value) for value in declaration.event or ()]
    if name != declaration.column:
        declaration = declaration.updated(unit=declaration.unit or header_unit(declaration.column))
    return declaration.updated(
        column=name,
        name=None,
        decimal=declaration.decimal and ".",
        levels={level: level for level in meanings.values() if not is_blank(level)} or None,
        missing=None,
        empty=None,
        event=tuple(event) or None,
    )


def confirmed_values(declaration: Declaration) -> set[str]:
    """The spellings of the values that are declared to be real, and so are never taken for codes."""
    return {spelling(level) for level in (declaration.levels or {}).values() if not is_blank(level)}


def renamed(sheet: Sheet, names: Mapping[str, str]) -> Sheet:
    """With just these columns, under their new names."""
    sources: dict[str, str] = {}
    for header, name in names.items():
        if name in sources:
            cause = f"'{sources[name]}' and '{header}' in {sheet.path} would both be read as '{name}'"
            raise InputError(cause, 'rename one, or declare its role as "ignored".')
        sources[name] = header
    rows = []
    for row in sheet.rows:
        rows.append({name: row[header] for name, header in sources.items()})
    declared = {name: sheet.declaration(header) for name, header in sources.items() if name != header}
    declared |= {name: sheet.declared[header] for name, header in sources.items() if header in sheet.declared}
    return replace(sheet, headers=tuple(sources), rows=rows, declared=declared)


def with_cells(sheet: Sheet, cells: Mapping[str, list[str]]) -> Sheet:
    """With these columns replaced or added."""
    rows = [dict(row) for row in sheet.rows]
    for header, texts in cells.items():
        for row, text in zip(rows, texts, strict=True):
            row[header] = text
    return replace(sheet, headers=tuple(dict.fromkeys([*sheet.headers, *cells])), rows=rows)
