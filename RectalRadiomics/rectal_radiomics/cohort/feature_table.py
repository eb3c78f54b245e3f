"""A table with a row of features and clinical values per patient: ours, or one made elsewhere."""

import difflib
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.record import beside, read_record
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction, Protocol, load_protocol, shipped_protocols
from rectal_radiomics.names import feature_column, is_radiomic
from rectal_radiomics.tables.answered import renamed, with_answers
from rectal_radiomics.tables.identity import id_declaration, id_header, is_false_site, patient_ids
from rectal_radiomics.tables.numbers import feature_texts
from rectal_radiomics.tables.settings import SETTINGS_COLUMN, recorded_settings, settings_differences
from rectal_radiomics.tables.sheet import ID_HEADERS, Sheet, TableSource, read_sheet
from rectal_radiomics.tables.site_columns import describes_acquisition, site_columns
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number, squashed
from rectal_radiomics.wording import listed

SYNTHETIC = "synthetic"
PROTOCOL = "extraction_protocol"
INPUTS = "extracted_from"
"""The blocks that a row had inputs for. Listing these, not the absent ones, stays true when tables are stacked."""
IMAGE_DIGESTS = "image_digests"
"""By which a model knows its training patients, whatever their IDs and contours."""
BOOKKEEPING = (SYNTHETIC, PROTOCOL, INPUTS, IMAGE_DIGESTS, "accepted_findings", "reading")


@dataclass(frozen=True)
class FeatureTable:
    sheet: Sheet
    id_column: str | None
    patients: tuple[str, ...]
    """One for each row; a patient may have several."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.sheet.headers

    @cached_property
    def radiomic_columns(self) -> tuple[str, ...]:
        """Columns named as this product or pyradiomics names features."""
        return tuple(name for name in self.columns if is_radiomic(name))

    @cached_property
    def bookkeeping_columns(self) -> tuple[str, ...]:
        """Columns that describe a row, not a patient: IDs, unnamed row numbers and diagnostics."""
        return tuple(
            name
            for name in self.columns
            if name == self.id_column
            or header_key(name) in (*BOOKKEEPING, *ID_HEADERS)
            or re.match(r"diagnostics_|column_\d+$|Unnamed: \d+$", name)
        )

    def column(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        header = self.sheet.find_clinical(name)
        if header:
            return header
        for dropped in self.sheet.understood:
            if header_key(dropped.column) == header_key(name):
                cause = f"'{name}' is declared {dropped.role} for {self.sheet.path}"
                raise InputError(cause, "take that answer back, or use another column.")
        others = [header for header in self.columns if not is_radiomic(header) and not describes_acquisition(header)]
        close = difflib.get_close_matches(name, others, 3) or [*self.sheet.borrowed, *others][:12]
        tables = " joined with ".join({str(sheet.path): 0 for sheet in (self.sheet, *self.sheet.borrowed.values())})
        raise InputError(f"{tables} has no column '{name}'", f"name one that it has, such as {', '.join(close)}.")

    def respelt(self, names: Iterable[str]) -> Self:
        """With these columns' proper names, where the table has them in another case or spacing."""
        return replace(self, sheet=respelt(self.sheet, names))

    def text(self, column: str) -> list[str]:
        header = self.column(column)
        return [self.sheet.with_decimal_point(row[header]) for row in self.sheet.rows]

    def numbers(self, columns: Sequence[str]) -> NDArray[np.float64]:
        """Patients by columns, NaN where a cell is blank."""
        values = np.empty((len(self.patients), len(columns)))
        for position, column in enumerate(columns):
            texts = feature_texts(self.sheet, self.column(column))
            try:
                values[:, position] = [float(text or "nan") for text in texts]
            except ValueError:
                values[:, position] = [self._number(text, index, column) for index, text in enumerate(texts)]
        values[np.isinf(values)] = math.nan
        return values

    def _number(self, text: str, index: int, column: str) -> float:
        if is_blank(text) or text == "-":
            return math.nan
        number = read_number(text)
        if number is None:
            raise InputError(
                f"'{column}' is '{text}' in row {self.sheet.lines[index]} of {self.sheet.path}",
                "write a plain number, such as 1234.5, or leave the cell empty.",
            )
        return number

    def absent(self, columns: Sequence[str]) -> NDArray[np.bool_]:
        """Where a patient lacked the image or region, as opposed to a value that could not be computed."""
        blocks = [self._blocks.get(column) for column in columns]
        found = np.zeros((len(self.patients), len(columns)), dtype=bool)
        for row, lacking in enumerate(self._absent_blocks):
            found[row] = [block in lacking for block in blocks]
        return found

    def row(self, index: int) -> dict[str, str]:
        """One patient's values, without the columns that had no input."""
        lacking = self._absent_blocks[index]
        cells = self.sheet.rows[index].items()
        return {
            name: self.sheet.with_decimal_point(text) for name, text in cells if self._blocks.get(name) not in lacking
        }

    @cached_property
    def _blocks(self) -> dict[str, str]:
        return feature_blocks(self.columns)

    @cached_property
    def _absent_blocks(self) -> list[set[str]]:
        if not self.sheet.find(INPUTS):
            return [set() for _ in self.patients]
        blocks = set(self._blocks.values())
        return [blocks - set(text.split()) for text in self.text(INPUTS)]

    def _optional(self, name: str) -> list[str]:
        if self.sheet.find(name):
            return self.text(name)
        return [""] * len(self.patients)

    @cached_property
    def synthetic_rows(self) -> tuple[bool, ...]:
        return tuple(plain(text) in ("yes", "true", "1") for text in self._optional(SYNTHETIC))

    @cached_property
    def image_digests(self) -> list[list[str]]:
        """For each row; none in a table made elsewhere."""
        return [text.split() for text in self._optional(IMAGE_DIGESTS)]

    @property
    def synthetic(self) -> bool:
        return any(self.synthetic_rows)

    @cached_property
    def stamp(self) -> str | None:
        """The protocol's name and fingerprint, as every row gives it; None for a table made elsewhere."""
        stamps = {text.rpartition("@")[2]: text for text in self._optional(PROTOCOL) if text}
        if len(stamps) > 1:
            raise InputError(
                f"{self.sheet.path} mixes features from the protocols {' and '.join(stamps.values())}",
                "extract all its patients with one protocol.",
            )
        return next(iter(stamps.values()), None)

    @cached_property
    def protocol(self) -> Protocol | None:
        """How the features were made, from the record beside the table or else from the shipped protocols."""
        record = read_record(self.sheet.path)
        if record and self._agrees_with(record.protocol.extraction):
            return record.protocol
        if self.stamp is None:
            return None
        shipped = (load_protocol(name) for name in shipped_protocols())
        return next((protocol for protocol in shipped if self._agrees_with(protocol.extraction)), None)

    def _agrees_with(self, extraction: Extraction) -> bool:
        return self.stamp is None or self.stamp.rpartition("@")[2] == extraction.fingerprint

    def require_extraction(self, extraction: Extraction | None) -> None:
        """Refuse features known to have been made in another way: their values are not comparable."""
        if extraction is None:
            return
        if not self._agrees_with(extraction) or (
            self.protocol and self.protocol.extraction.fingerprint != extraction.fingerprint
        ):
            raise InputError(
                f"The features in {self.sheet.path} were made under another protocol "
                f"({self.stamp or 'see its record'}) "
                f"than the one needed here ({extraction.fingerprint})",
                "extract them again, giving the model as --protocol.",
            )

    def settings(self, rows: Sequence[int]) -> dict[str, str] | None:
        """What pyradiomics recorded for these rows, which must all have been made in one way."""
        header = self.sheet.find(SETTINGS_COLUMN)
        if header is None:
            return None
        examples = {self.sheet.rows[row][header]: row for row in reversed(rows)}
        recorded = {row: recorded_settings({SETTINGS_COLUMN: text}) for text, row in examples.items()}
        known = {row: settings for row, settings in recorded.items() if settings}
        first = min(known, default=0)
        for row, settings in known.items():
            differences = settings_differences(known[first], settings)
            if differences:
                raise InputError(
                    f"The features of {self.patients[row]} in {self.sheet.path} were made with {listed(differences)}, "
                    f"the setting for {self.patients[first]}",
                    "extract all patients with the same settings.",
                )
        return known.get(first)

    @property
    def retests(self) -> list[Path]:
        """The same features from other readers' or varied contours, where ``extract`` wrote them."""
        further = (f"retest-{number}.csv" for number in count(2))
        paths = (beside(self.sheet.path, part) for part in chain(["retest.csv"], further))
        return list(takewhile(Path.is_file, paths))


def feature_blocks(columns: Iterable[str]) -> dict[str, str]:
    """The image and region behind each of the columns that this product named."""
    parts = {name: feature_column(name) for name in columns}
    return {name: column.block for name, column in parts.items() if column}


def respelt(sheet: Sheet, names: Iterable[str]) -> Sheet:
    """With these columns' proper names, where the table has them in another case or spacing, as R leaves them."""
    present = set(sheet.headers)
    wanted = {squashed(name): name for name in names if name not in present}
    if not wanted:
        return sheet
    return renamed(sheet, {header: wanted.get(squashed(header), header) for header in sheet.headers})


def with_declarations(sheet: Sheet) -> Sheet:
    """With its owner's answers applied, and those given for the cohort table that it was extracted from."""
    record = read_record(sheet.path)
    if sheet.answered or record is None:
        return with_answers(sheet)
    declared = dict(sheet.declared)
    for inherited in record.columns:
        if inherited.column in sheet.headers:
            declared[inherited.column] = sheet.declaration(inherited.column).over(inherited)
    return with_answers(replace(sheet, declared=declared))


def read_feature_table(source: TableSource, id_column: str | None = None) -> FeatureTable:
    return feature_table_from(read_sheet(source), id_column)


def _without_false_sites(sheet: Sheet, id_column: str | None) -> Sheet:
    """Or each patient would be a site, and a model would store their record numbers as its sites' names."""
    false = [header for header in site_columns(sheet.headers) if is_false_site(sheet, header)]
    if not false:
        return sheet
    dropped = [sheet.declaration(header).updated(role="private") for header in false if header != id_column]
    sheet = renamed(sheet, {header: header for header in sheet.headers if header not in false})
    return replace(sheet, understood=(*sheet.understood, *dropped))


def feature_table_from(sheet: Sheet, id_column: str | None = None, besides: Collection[str] = ()) -> FeatureTable:
    """``besides`` names columns that are known not to be the ID."""
    sheet = with_declarations(sheet)
    known = [*besides, *(declaration.name or declaration.column for declaration in sheet.understood)]
    header = id_header(sheet, id_column, besides=set(filter(None, map(sheet.find, known))))
    if header:
        sheet = replace(sheet, understood=(id_declaration(sheet, header), *sheet.understood))
    patients = tuple(patient_ids(sheet, header))
    table = FeatureTable(_without_false_sites(sheet, header), header, patients)
    if not (sheet.find(INPUTS) and table.protocol):
        return table
    names = []
    for block in set(" ".join(table.text(INPUTS)).split()):
        sequence = block.rpartition("_")[2]
        names += [f"{block}_{name}" for name in table.protocol.extraction.feature_names(sequence)]
    return table.respelt(names)
