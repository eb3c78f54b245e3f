"""What a table leaves open, each question with the lines that could answer it."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError

IN_MEMORY = Path("the DataFrame")
"""What stands for a path where a table has none."""


@dataclass(frozen=True)
class Answer:
    """One line of an answers file.

    Attributes:
        label: The answer in words, as a form offers it.
        column: The header that it is about.
        key: The field of the column's declaration that it sets.
        value: What it sets that field to.
        code: With the key ``levels``, the typed value whose meaning it gives.
    """

    label: str
    column: str
    key: str
    value: str | tuple[str, ...]
    code: str | None = None

    @property
    def line(self) -> str:
        path = [_quoted(self.column), self.key]
        if self.code is not None:
            path.append(_quoted(self.code))
        return f"{'.'.join(path)} = {_quoted(self.value)}"


@dataclass(frozen=True)
class Question:
    """Something about a table that its names and values do not settle.

    Attributes:
        table: The table's file.
        text: The cause, and the question.
        choices: The possible answers.
        several: Whether more than one choice may hold, as for the values that are the event.
        flag: An option of the command that answers it too.
    """

    table: Path
    text: str
    choices: tuple[Answer, ...]
    several: bool = False
    flag: str = ""

    @property
    def message(self) -> str:
        if self.table == IN_MEMORY:
            place = "the text of its attrs['columns']"
        else:
            place = str(answers_path(self.table))
        how = f"add one of these lines to {place}"
        if self.several:
            how += " (several values may stand in the brackets)"
        if self.flag:
            how = f"give {self.flag}, or {how}"
        lines = [f"    {choice.line}  # {choice.label}" for choice in self.choices]
        return "\n".join([f"{self.text} To answer, {how}:", *lines])


class OpenQuestions(InputError):
    """A table that can be read once its questions are answered."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = tuple(dict.fromkeys(questions))
        cause = "\n".join(question.message for question in self.questions)
        super().__init__(cause, kind="open question", file=self.questions[0].table)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return OpenQuestions, (self.questions,)


class Questionnaire:
    """Gathers the questions of several columns, so that a user is asked them all at once."""

    def __init__(self) -> None:
        self._questions: list[Question] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except OpenQuestions as refusal:
            self._questions.extend(refusal.questions)

    def ask(self) -> None:
        if self._questions:
            raise OpenQuestions(self._questions)


def answers_path(table: Path) -> Path:
    """cohort.xlsx has its answers in cohort.columns.toml."""
    stem = Path(table.name.removesuffix(".gz")).stem
    return table.with_name(f"{stem}.columns.toml")


def _quoted(value: str | tuple[str, ...]) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
