"""How each column of a table is read, and a way to say otherwise. What is said is kept in a file beside the table."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from rectal_radiomics.names import MOMENTS
from rectal_radiomics.tables.answers import save_answers
from rectal_radiomics.tables.columns import proposal
from rectal_radiomics.tables.declaration import ColumnType, Declaration, Role
from rectal_radiomics.tables.questions import Answer, answers_path
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.widgets import Choice, Form, button, folded, label, lineEdit, row
from RectalRadiomicsLib.scene.prediction.clinicalColumns import clinicalColumns

_CHOICES = {"role": get_args(Role), "type": get_args(ColumnType), "known": MOMENTS}
_TEXTS = {"name": "a model's name for it", "unit": "such as mm", "missing": "codes for unknown: 99, n.d."}


class ColumnsBox:
    def __init__(self, runner: Runner, changed: Callable[[], object]) -> None:
        self._changed = changed
        self._tables: dict[str, Path] = {}
        self._shown: Declaration | None = None
        self._column = Choice("column", runner.guarded(lambda header: self._show()))
        self._understood = label(name="columnUnderstood")
        self._choices = {key: Choice(f"column.{key}") for key in _CHOICES}
        self._texts = {key: lineEdit(f"column.{key}", placeholder=hint) for key, hint in _TEXTS.items()}
        fields = {key: choice.widget for key, choice in self._choices.items()} | self._texts
        form = Form(*((key.capitalize(), field) for key, field in fields.items()))
        declare = button("Declare it so", runner.guarded(self._declare), "declareColumn")
        hint = "It can also say what each code means. Delete a line there to take it back."
        self._file = button("Open the file", lambda: runner.openFile(answers_path(self._table)), "openColumns", hint)
        parts = self._column.widget, self._understood, form.widget, row(declare, self._file)
        self.widget = folded("How the columns are read", "columnsBox", *parts)

    def offer(self, tables: dict[str, Path]) -> None:
        """Each column, with the table that has it."""
        self._tables = tables
        self._column.offer([("", None), *((header, header) for header in tables)], self._column.value)
        self._show()

    @property
    def _table(self) -> Path:
        return self._tables[self._column.value]

    def _show(self) -> None:
        declaration = self._column.value and proposal(clinicalColumns(self._table), self._column.value)
        self._shown = declaration
        self._understood.text = declaration.sentence if declaration else "Choose a column to see how it is read."
        self._file.enabled = bool(declaration) and answers_path(self._table).exists()
        for key, choice in self._choices.items():
            choice.offer([("", None), *((each, each) for each in _CHOICES[key])], getattr(declaration, key, None))
        for key, edit in self._texts.items():
            edit.text = _text(getattr(declaration, key, None))

    def _declare(self) -> None:
        if self._shown is None:
            return
        given = {key: choice.value for key, choice in self._choices.items()}
        given |= {key: edit.text.strip() for key, edit in self._texts.items()}
        answers = []
        for key, value in given.items():
            if value and value != _text(getattr(self._shown, key)):
                if key == "missing":
                    value = tuple(code.strip() for code in value.split(",") if code.strip())
                answers.append(Answer("", self._shown.column, key, value))
        if answers:
            save_answers(self._table, answers)
            self._changed()


def _text(value: str | tuple[str, ...] | None) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return value or ""
