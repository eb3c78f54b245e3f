"""What a report is made of, whatever it is then written as. All text is plain."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import pandas as pd
from matplotlib.figure import Figure as Drawing

from rectal_radiomics.reports.study.figures.canvas import house_style, mark_synthetic
from rectal_radiomics.reports.study.verdicts import Worded


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str
    advice: bool = False
    """It tells the researcher how to use this program, so it does not belong in a manuscript."""


@dataclass(frozen=True)
class PatientList:
    """IDs for the researcher to check, which do not belong in a manuscript."""

    kind: ClassVar[str] = "patients"
    heading: str
    patients: Sequence[str]


@dataclass(frozen=True)
class Row:
    """The first cell names the row. Cells left off the end are empty."""

    cells: Sequence[str]
    indented: bool = False


@dataclass(frozen=True)
class Table:
    """``name`` is unique in a report and fit for a file. The report gives the ``label``, such as "Table S2"."""

    kind: ClassVar[str] = "table"
    name: str
    caption: str
    headers: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    label: str = ""

    @property
    def frame(self) -> pd.DataFrame:
        """The cells as printed."""
        empty = [""] * len(self.headers)
        return pd.DataFrame([[*row.cells, *empty[len(row.cells) :]] for row in self.rows], columns=list(self.headers))


@dataclass(frozen=True)
class Figure:
    """``name`` and ``label`` are as a table's. A ``wide`` figure takes two columns."""

    kind: ClassVar[str] = "figure"
    name: str
    draw: Callable[[], Drawing]
    caption: str
    wide: bool = False
    label: str = ""
    synthetic: bool = False

    @cached_property
    def drawing(self) -> Drawing:
        """Drawn once. Save it within ``house_style``."""
        with house_style():
            drawing = self.draw()
            if self.synthetic:
                mark_synthetic(drawing)
        return drawing


Part = Paragraph | PatientList | Table | Figure


@dataclass(frozen=True)
class Section:
    """The main sections hold what a paper prints; the supplementary ones are folded away on the page."""

    name: str
    title: str
    parts: Sequence[Part]
    supplementary: bool = False


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    synthetic: bool
    warning: str
    """What must be known before the model is used; empty for most."""
    verdicts: Sequence[Worded]
    notes: Sequence[str]
    sections: Sequence[Section]

    @property
    def tables(self) -> list[Table]:
        return [part for part in self._parts() if isinstance(part, Table)]

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self._parts() if isinstance(part, Figure)]

    def _parts(self) -> Iterator[Part]:
        for section in self.sections:
            yield from section.parts
