"""What a column holds: its role, type, unit, levels, codes for unknown, and when it is known."""

from collections.abc import Iterable
from typing import Literal

from pydantic import ConfigDict

from rectal_radiomics.documents import Document
from rectal_radiomics.names import BEFORE_TREATMENT, Moment
from rectal_radiomics.tables.values import StageLetter
from rectal_radiomics.wording import listed

Role = Literal["id", "predictor", "outcome", "time", "site", "private", "ignored"]
ColumnType = Literal["number", "category", "stage", "date", "text"]


class Declaration(Document):
    """One column. The answers file holds the fields that a user gave; reading the table fills in the others.

    Attributes:
        column: The header in the table.
        name: The name under which it is read, such as that of a model's term.
        role: What it is for. ``private`` and ``ignored`` columns are dropped on reading.
        type: What its values are.
        stage: For a stage, which one.
        unit: For a number, its unit.
        decimal: For a number, its decimal separator.
        levels: What each typed value or code stands for.
        missing: Values that mean "not known".
        empty: What an empty cell stands for, where it is an answer and not a gap.
        event: For an outcome, the values that count as the event.
        known: The moment from which the value is known.
        match: For the ID of a joined table, ``loose`` ignores leading zeros, case, spaces and dashes.
    """

    model_config = ConfigDict(coerce_numbers_to_str=True)

    column: str = ""
    name: str | None = None
    role: Role | None = None
    type: ColumnType | None = None
    stage: StageLetter | None = None
    unit: str | None = None
    decimal: Literal[".", ","] | None = None
    levels: dict[str, str] | None = None
    missing: tuple[str, ...] | None = None
    empty: str | None = None
    event: tuple[str, ...] | None = None
    known: Moment | None = None
    match: Literal["exact", "loose"] | None = None

    def updated(self, **fields: object) -> "Declaration":
        return self.model_copy(update=fields)

    def over(self, other: "Declaration") -> "Declaration":
        """This declaration, with the other's fields where it has none."""
        fields = self.model_dump(exclude_defaults=True)
        if self.levels and other.levels:
            fields["levels"] = other.levels | self.levels
        return other.updated(**fields)

    @property
    def sentence(self) -> str:
        """Such as "tLength: read as tumour_length, number in mm"."""
        parts = []
        if self.name and self.name != self.column:
            parts.append(f"read as {self.name}")
        if self.role in _ROLE_WORDS:
            parts.append(_ROLE_WORDS[self.role])
        if self.type:
            parts.append(self._type_words)
        if self.event:
            parts.append(f"the event is {' or '.join(self.event)}")
        if self.missing:
            parts.append(f"{' or '.join(self.missing)} is not known")
        if self.empty:
            parts.append(f"an empty cell is {self.empty}")
        if self.known and self.known != BEFORE_TREATMENT:
            parts.append(f"known {self.known}")
        return f"{self.column}: {', '.join(parts) or 'kept as typed'}"

    @property
    def _type_words(self) -> str:
        if self.stage == "TRG":
            return "regression grade"
        if self.type == "stage":
            return f"{self.stage} stage"
        if self.type == "number" and self.unit:
            return f"number in {self.unit}"
        if self.type == "category" and self.levels:
            return f"category ({listed(dict.fromkeys(self.levels.values()), 6)})"
        return str(self.type)


_ROLE_WORDS = {
    "id": "patient ID",
    "outcome": "outcome",
    "time": "follow-up time",
    "site": "site",
    "private": "left out, as it could identify a patient",
    "ignored": "left out",
}


def understood_lines(columns: Iterable[Declaration], *, carried: bool = False) -> list[str]:
    """What a command prints of how it read a table. Of columns that it only ``carried``, plain ones share a line."""
    lines, plain = [], []
    for column in columns:
        if carried and not (column.role or column.missing or column.empty) and column.name == column.column:
            plain.append(column.column)
        else:
            lines.append(f"  {column.sentence}")
    if plain:
        lines.append(f"  carried as typed: {listed(plain, len(plain))}")
    if not lines:
        return []
    return ["Columns were read as:", *lines]
