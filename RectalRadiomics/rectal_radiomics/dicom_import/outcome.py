"""What became of one patient's files."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rectal_radiomics.wording import patient_problem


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
        return self._addressed(self.questions, [each.questions for each in self.examinations])

    @property
    def all_problems(self) -> list[str]:
        return self._addressed(self.problems, [each.problems for each in self.examinations])

    def _addressed(self, own: list[str], by_examination: list[list[str]]) -> list[str]:
        titled = zip((f"{self.patient} ({each.title})" for each in self.examinations), by_examination, strict=True)
        return [patient_problem(who, text) for who, texts in ((self.patient, own), *titled) for text in texts]
