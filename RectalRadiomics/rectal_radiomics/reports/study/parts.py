"""What a section is made of. All text is plain; the template escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: str


@dataclass(frozen=True)
class Folded:
    """Text that the reader opens, such as a list of patients."""

    kind: ClassVar[str] = "folded"
    heading: str
    text: str


@dataclass(frozen=True)
class Row:
    """The first cell names the row. Cells left off the end are empty."""

    cells: Sequence[str]
    indented: bool = False


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    caption: str
    headers: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    folded: bool = False


@dataclass(frozen=True)
class Figure:
    kind: ClassVar[str] = "figure"
    name: str
    """Its file is figures/<name>.svg."""
    svg: str
    caption: str
    wide: bool = False


Part = Paragraph | Folded | Table | Figure


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
