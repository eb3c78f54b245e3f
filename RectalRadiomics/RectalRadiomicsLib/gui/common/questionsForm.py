"""What a table leaves open about its columns, as a form. The answers are kept in a file beside the table."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import qt

from rectal_radiomics.tables.answers import save_answers
from rectal_radiomics.tables.questions import Answer, Question
from RectalRadiomicsLib.gui.widgets import Message, Rows, Widget, button, column, label, row


class QuestionsForm:
    def __init__(self, name: str, answered: Callable[[], object]) -> None:
        self._name = name
        self._asked: dict[Question, dict[Answer, Widget]] = {}
        self._rows = Rows()
        self._send = button("Save the answers, and go on", answered, f"{name}Answered", primary=True)
        self.widget = column(self._rows.widget, self._send)
        self.widget.hide()

    def ask(self, questions: Sequence[Question]) -> None:
        """With none, the form goes."""
        if list(questions) == list(self._asked):
            return
        self._asked = {question: {} for question in questions}
        self._rows.fill(map(self._question, questions))
        self.widget.visible = bool(questions)
        self._changed()

    def _question(self, question: Question) -> Widget:
        """Nothing is chosen at first, so that no answer is a guess."""
        text = Message(f"{self._name}Question")
        text.warn(question.text.replace(str(question.table), question.table.name))
        box = column(text.widget)
        group = qt.QButtonGroup(box)
        group.setExclusive(not question.several)
        for answer in question.choices:
            tick = qt.QCheckBox() if question.several else qt.QRadioButton()
            tick.objectName = f"{self._name}Answer.{answer.line}"
            tick.accessibleName = answer.label
            tick.connect("toggled(bool)", lambda on: self._changed())
            group.addButton(tick)
            self._asked[question][answer] = tick
            words = label(answer.label)  # A button's own text would not wrap.
            box.layout().addWidget(row(tick, words, wide=words))
        return box

    def _chosen(self, question: Question) -> list[Answer]:
        return [answer for answer, tick in self._asked[question].items() if tick.checked]

    def _changed(self) -> None:
        self._send.enabled = any(map(self._chosen, self._asked))

    def save(self) -> None:
        answers: dict[Path, list[Answer]] = defaultdict(list)
        for question in self._asked:
            answers[question.table] += self._chosen(question)
        for table, chosen in answers.items():
            save_answers(table, chosen)
        self.ask(())
