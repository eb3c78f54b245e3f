"""A table with a row of features and clinical values per patient: ours, or one made elsewhere."""

import difflib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.record import beside, read_record
from rectal_radiomics.cohort.table import patient_ids
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction, Protocol, load_protocol, shipped_protocols
from rectal_radiomics.names import feature_column
from rectal_radiomics.tables.sheet import ID_HEADERS, Sheet, TableSource, read_sheet
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number, squashed

SYNTHETIC = "synthetic"
PROTOCOL = "extraction_protocol"
INPUTS = "extracted_from"
"""The blocks that a row had inputs for. Listing these, not the absent ones, stays true when tables are stacked."""
BOOKKEEPING = (SYNTHETIC, PROTOCOL, INPUTS)

_PYRADIOMICS_NAME = re.compile(r"(?<!diagnostics)_(shape|shape2D|firstorder|glcm|glrlm|glszm|gldm|ngtdm)_[A-Z0-9]")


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
        return tuple(name for name in self.columns if feature_column(name) or _PYRADIOMICS_NAME.search(name))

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
        if header := name if name in self.sheet.rows[0] else self.sheet.find(name):
            return header
        others = [header for header in self.columns if not feature_column(header)]
        close = difflib.get_close_matches(name, others, 3) or others[:12]
        raise InputError(f"{self.sheet.path} has no column '{name}'; name one that it has, such as {', '.join(close)}.")

    def respelt(self, names: Iterable[str]) -> Self:
        """With these columns' proper names, where the table has them in another case or spacing."""
        present = set(self.columns)
        wanted = {squashed(name): name for name in names if name not in present}
        if not wanted:
            return self
        renamed = {header: wanted.get(squashed(header), header) for header in self.columns}
        if len(set(renamed.values())) < len(renamed):
            raise InputError(f"{self.sheet.path} has a feature twice, in different spellings; remove one.")
        rows = [{renamed[header]: text for header, text in row.items()} for row in self.sheet.rows]
        return replace(self, sheet=replace(self.sheet, headers=tuple(renamed.values()), rows=rows))

    def text(self, column: str) -> list[str]:
        header = self.column(column)
        return [self.sheet.with_decimal_point(row[header]) for row in self.sheet.rows]

    def numbers(self, columns: Sequence[str]) -> NDArray[np.float64]:
        """Patients by columns, NaN where a cell is blank."""
        values = np.empty((len(self.patients), len(columns)))
        for position, column in enumerate(columns):
            texts = self.text(column)
            try:
                values[:, position] = [float(text) if text else math.nan for text in texts]
            except ValueError:
                values[:, position] = [self._number(text, index, column) for index, text in enumerate(texts)]
        values[np.isinf(values)] = math.nan
        return values

    def _number(self, text: str, index: int, column: str) -> float:
        number = math.nan if is_blank(text) else read_number(text)
        if number is None:
            raise InputError(
                f"'{column}' is '{text}' in row {self.sheet.lines[index]} of {self.sheet.path}; "
                "write a plain number, such as 1234.5, or leave the cell empty."
            )
        return number

    def absent(self, columns: Sequence[str]) -> NDArray[np.bool_]:
        """Where a patient lacked the image or region, as opposed to a value that could not be computed."""
        blocks = [self._blocks.get(column) for column in columns]
        found = [[block in lacking for block in blocks] for lacking in self._absent_blocks]
        return np.array(found, dtype=bool).reshape(len(self.patients), len(columns))

    def row(self, index: int) -> dict[str, str]:
        """One patient's values, without the columns that had no input."""
        lacking = self._absent_blocks[index]
        cells = self.sheet.rows[index].items()
        return {
            name: self.sheet.with_decimal_point(text) for name, text in cells if self._blocks.get(name) not in lacking
        }

    @cached_property
    def _blocks(self) -> dict[str, str]:
        return {name: column.block for name in self.columns if (column := feature_column(name))}

    @cached_property
    def _absent_blocks(self) -> list[set[str]]:
        if not self.sheet.find(INPUTS):
            return [set() for _ in self.patients]
        blocks = set(self._blocks.values())
        return [blocks - set(text.split()) for text in self.text(INPUTS)]

    def _optional(self, name: str) -> list[str]:
        return self.text(name) if self.sheet.find(name) else [""] * len(self.patients)

    @cached_property
    def synthetic_rows(self) -> tuple[bool, ...]:
        return tuple(plain(text) in ("yes", "true", "1") for text in self._optional(SYNTHETIC))

    @property
    def synthetic(self) -> bool:
        return any(self.synthetic_rows)

    @cached_property
    def stamp(self) -> str | None:
        """The protocol's name and fingerprint, as every row gives it; None for a table made elsewhere."""
        stamps = {text.rpartition("@")[2]: text for text in self._optional(PROTOCOL) if text}
        if len(stamps) > 1:
            raise InputError(
                f"{self.sheet.path} mixes features from the protocols {' and '.join(stamps.values())}; "
                "extract all its patients with one protocol."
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
                f"than the one needed here ({extraction.fingerprint}); "
                "extract them again, giving the model as --protocol."
            )

    @property
    def retest(self) -> Path | None:
        """The same features from varied contours, where ``extract`` wrote them."""
        path = beside(self.sheet.path, "retest.csv")
        return path if path.is_file() else None


def read_feature_table(source: TableSource, id_column: str | None = None) -> FeatureTable:
    return feature_table_from(read_sheet(source), id_column)


def feature_table_from(sheet: Sheet, id_column: str | None = None) -> FeatureTable:
    header = sheet.find(id_column) if id_column else sheet.find(*ID_HEADERS)
    if id_column and header is None:
        raise InputError(f"{sheet.path} has no column '{id_column}'; give the name of its patient column as --id.")
    table = FeatureTable(sheet, header, tuple(patient_ids(sheet, header)))
    if not (sheet.find(INPUTS) and table.protocol):
        return table
    blocks = {block for text in table.text(INPUTS) for block in text.split()}
    names = {
        sequence: table.protocol.extraction.feature_names(sequence) for sequence in {b.split("_")[-1] for b in blocks}
    }
    return table.respelt(f"{block}_{name}" for block in blocks for name in names[block.split("_")[-1]])
