"""SPSS and Stata files, whose labels say what their codes mean."""

from dataclasses import dataclass
from pathlib import Path

import pyreadstat

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.frame_cells import cell_text
from rectal_radiomics.tables.units import header_unit


@dataclass(frozen=True)
class Labelled:
    rows: list[list[str]]
    """The header first. Values that the file marks as missing are empty."""
    declarations: dict[str, Declaration]


def read_labelled(path: Path, max_rows: int) -> Labelled:
    read = pyreadstat.read_sav
    if path.suffix.lower() == ".dta":
        read = pyreadstat.read_dta
    try:
        with path.open("rb") as file:
            columns, about = read(file, output_format="dict", row_limit=max_rows + 1)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        cause = f"{path} cannot be read as an SPSS or Stata file ({error})"
        raise InputError(cause, "save it again, or export it as xlsx.", file=path) from None
    rows = [list(columns)]
    for values in zip(*columns.values(), strict=True):
        rows.append([cell_text(value) for value in values])
    declarations = {}
    for name in columns:
        labels = about.variable_value_labels.get(name, {})
        levels = {cell_text(code): label for code, label in labels.items()}
        unit = header_unit(about.column_names_to_labels.get(name) or "")
        declarations[name] = Declaration(column=name, levels=levels or None, unit=unit)
    return Labelled(rows, declarations)
