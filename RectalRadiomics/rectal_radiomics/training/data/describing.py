"""Columns that describe a study's patients and scanners without being predictors."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.acquisition import AcquisitionColumn, acquisition_column
from rectal_radiomics.tables.columns import read_column
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.site_columns import PYRADIOMICS_SPACING, provenance, site_columns, site_kind
from rectal_radiomics.tables.sites import Site, Sites, find_sites
from rectal_radiomics.tables.values import is_blank, read_number
from rectal_radiomics.tables.vocabulary import measures_named
from rectal_radiomics.training.data.clinical import code_column
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.arrays import Indices

_FIELD_WORDS = {
    "vendor": "vendor",
    "model": "scanner model",
    "field_t": "field strength",
    "tr_ms": "TR",
    "te_ms": "TE",
    "b_values": "b-values",
    "pixel_mm": "pixel size",
    "slice_mm": "slice spacing",
}
_FIELD_UNITS = {"field_t": "T", "tr_ms": "ms", "te_ms": "ms", "pixel_mm": "mm", "slice_mm": "mm"}
_SEQUENCE_WORDS = {"t2w": "T2w", "t1w": "T1w", "image": "Image"}


def sites_of(table: FeatureTable, rows: Indices, seen: Sequence[Site] = ()) -> Sites | None:
    return find_sites(_site_rows(table.sheet, rows), seen)


def _site_rows(sheet: Sheet, rows: Indices) -> list[dict[str, str]]:
    headers = site_columns(sheet.headers)
    cells = []
    for row in rows:
        cells.append({header: sheet.with_decimal_point(sheet.rows[row][header]) for header in headers})
    return cells


def site_declarations(sheet: Sheet) -> list[Declaration]:
    named = [header for header in site_columns(sheet.headers) if site_kind(header)]
    labelled = [
        header for header in named if any(provenance({header: text}).labels for text in set(sheet.texts(header)))
    ]
    return [Declaration(column=sheet.declaration(header).column, role="site") for header in labelled]


def read_variable(sheet: Sheet, header: str, rows: Indices) -> Variable:
    column = read_column(sheet, header)
    column = replace(column, texts=[column.texts[row] for row in rows])
    term = code_column(column)
    if term is None:
        return _categories(header, column.texts)
    return Predictor.of_column(term, column).variable


def demographic_variables(sheet: Sheet, rows: Indices) -> tuple[Variable, ...]:
    ages = [header for header in sheet.headers if header[:3].lower() == "age" and measures_named(header)]
    variables = []
    for label, header in {"Sex": sheet.find("sex", "gender"), "Age": sheet.find("age", *ages)}.items():
        # Nobody asked for these, so one that leaves a question open is passed over.
        with suppress(InputError):
            if header and any(sheet.texts(header)):
                variables.append(replace(read_variable(sheet, header, rows), name=label))
    return tuple(variables)


def acquisition_variables(sheet: Sheet, rows: Indices) -> tuple[Variable, ...]:
    cells = _site_rows(sheet, rows)
    variables = []
    for header in site_columns(sheet.headers):
        column = acquisition_column(header)
        texts = [row[header] for row in cells]
        if column and not all(map(is_blank, texts)):
            variables.append(_acquired(column, texts))
    if not variables and PYRADIOMICS_SPACING in sheet.headers:
        measures = [provenance(row).measures for row in cells]
        for field in ("pixel_mm", "slice_mm"):
            texts = [str(found.get(field, "")) for found in measures]
            variables.append(_acquired(AcquisitionColumn("pre", "image", field), texts))
    return tuple(variables)


def _acquired(column: AcquisitionColumn, texts: list[str]) -> Variable:
    name = f"{_SEQUENCE_WORDS.get(column.sequence, column.sequence.upper())} {_FIELD_WORDS[column.field]}"
    if column.visit != "pre":
        name += f", {column.visit}-treatment"
    if column.field not in _FIELD_UNITS:
        return _categories(name, texts)
    return Variable(name, np.array(list(map(read_number, texts)), dtype=float), unit=_FIELD_UNITS[column.field])


def _categories(name: str, texts: Sequence[str]) -> Variable:
    levels = tuple(sorted({text for text in texts if not is_blank(text)}))
    positions = {level: float(position) for position, level in enumerate(levels)}
    return Variable(name, np.array([positions.get(text, np.nan) for text in texts]), levels)
