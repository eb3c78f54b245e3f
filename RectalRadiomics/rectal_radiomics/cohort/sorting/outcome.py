"""What became of one patient's files."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Line(NamedTuple):
    """One series in the record."""

    number: int
    description: str
    role: str
    """Its column in the table; with a question mark if the user must decide; empty if it was passed over."""
    detail: str


@dataclass
class Sorted:
    """One examination."""

    date: str
    study_uid: str
    visit: str = ""
    cells: dict[str, str] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.visit or self.date or "undated"


@dataclass
class Outcome:
    patient: str
    examinations: list[Sorted] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    """Series that belong to none of the examinations."""
    questions: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def all_questions(self) -> list[str]:
        own = [f"{self.patient}: {question}" for question in self.questions]
        return own + [f"{self.patient}, {e.title}: {text}" for e in self.examinations for text in e.questions]

    @property
    def all_problems(self) -> list[str]:
        own = [f"{self.patient}: {problem}" for problem in self.problems]
        return own + [f"{self.patient}, {e.title}: {text}" for e in self.examinations for text in e.problems]
