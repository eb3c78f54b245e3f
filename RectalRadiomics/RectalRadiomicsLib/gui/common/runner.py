"""A panel's job: its progress, its Cancel button, and what became of it."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import qt

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError, explain
from rectal_radiomics.findings import Finding, Refusal, errors_by_patient
from rectal_radiomics.tables.questions import OpenQuestions
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.common.questionsForm import QuestionsForm
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.widgets import Message, button, column, folded, label, row
from RectalRadiomicsLib.scene.work.jobs import Job, Task

T = TypeVar("T")

_PROBLEMS_SHOWN = 3
_FIRST_POLL_MS, _LAST_POLL_MS = 3, 100
"""A job is looked at ever less often, so that a short one shows at once and a long one keeps the processors."""


def _firstProblems(findings: Sequence[Finding]) -> list[str]:
    stopped = [errors[0] for errors in errors_by_patient(findings).values()]
    problems = [f"{each.patient}: {findingText(each)}".removeprefix(": ") for each in stopped[:_PROBLEMS_SHOWN]]
    if len(stopped) > _PROBLEMS_SHOWN:
        problems.append(f"And {len(stopped) - _PROBLEMS_SHOWN} more, under Details.")
    return problems


class Runner:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.refused: Callable[[Refusal], object] = id
        """Told when findings have stopped every patient."""
        self.job: Job[Any] | None = None
        self.message = Message(f"{name}Message")
        self._problems = Message(f"{name}Problems")
        self._finished: Callable[[Any], object] = id
        self._bar = qt.QProgressBar()
        self._bar.objectName = f"{name}Progress"
        self._running = row(self._bar, button("Cancel", self._cancelled, f"{name}Cancel"), wide=self._bar)
        self._running.hide()
        self._summary = label(name=f"{name}Summary")
        self._details = folded("Details", f"{name}Details", self._summary)
        self._details.hide()
        self._page: Path | None = None
        self._open = button("", lambda: self.openFile(self._page), f"{name}Page")
        self._open.hide()
        self.questions = QuestionsForm(name, self._answered)
        self._again: Callable[[], object] = lambda: None
        self.widget = column(
            self._running, self.message.widget, self._problems.widget, self._open, self._details, self.questions.widget
        )
        self._timer = qt.QTimer(self.widget)
        self._timer.connect("timeout()", self._poll)

    def guarded(self, action: Callable[..., object]) -> Callable[..., None]:
        """A slot whose refusal is said in the panel, and after which the panels are up to date."""

        def slot(*arguments: object) -> None:
            if not self.job:
                self._hush()
            self.attempt(lambda: action(*arguments))
            self.session.refresh()

        return slot

    def attempt(self, action: Callable[[], object], again: Callable[[], object] | None = None) -> None:
        """Once a table's open questions are answered, ``again`` is done, or else the action itself."""
        try:
            action()
        except OpenQuestions as asked:
            self.message.tell()
            self.questions.ask(asked.questions)
            self._again = again or action
        except Refusal as refusal:
            self.message.warn(str(refusal))
            self.refused(refusal)
        except InputError as error:
            self.message.warn(str(error))
        except OSError as error:
            self.message.warn(str(explain(error)))

    def _answered(self) -> None:
        self.guarded(self.questions.save)()
        if not self.questions.widget.visible:
            self.guarded(self._again)()

    def start(self, title: str, task: Task[T], finished: Callable[[T], object] = id) -> None:
        self.reset()
        self.job = self.session.logic.start(task)
        self._finished = finished
        self._restart = partial(self.start, title, task, finished)
        self.message.tell(f"{title}…")
        self._bar.setRange(0, 0)
        self._running.show()
        self._timer.start(_FIRST_POLL_MS)

    def _poll(self) -> None:
        job = self.job
        self._timer.stop()  # Loading a result can run the event loop.
        try:
            self.attempt(self._advance, self._restart)
        finally:
            if self.job is job and not self._timer.isActive():
                self.stop()
        if not self.job:
            self.session.refresh()

    def _advance(self) -> None:
        assert self.job
        if self.job.poll():
            result = self.job.result
            self.stop()
            self.message.tell()
            self._finished(result)
            return
        progress = self.job.worker.progress
        if progress and progress.total > 1:
            self._bar.setRange(0, progress.total)
            self._bar.value = progress.done
            self._bar.format = f"{progress.stage}: %v of %m"
        self._timer.start(min(self._timer.interval + 1, _LAST_POLL_MS))

    def report(self, done: Done, folder: Path, headline: str = "", problems: Sequence[str] | None = None) -> None:
        """Under a headline, the command's own summary is folded away. Files in the folder go by their names alone."""

        def short(*texts: str) -> str:
            return "\n".join(texts).replace(f"{folder}{os.sep}", "")

        if problems is None:
            problems = _firstProblems(done.findings)
        self.message.tell(short(headline or done.summary))
        self._problems.warn(short(*problems))
        self._summary.text = short(done.summary, *done.problems)
        self._details.visible = bool(headline or problems)

    def offer(self, title: str, page: Path) -> None:
        """A button for what the job wrote, which stays until the next job."""
        self._page, self._open.text = page, title
        self._open.show()

    def openFile(self, path: Path | None) -> None:
        """In the program that the system has for it."""
        if not qt.QDesktopServices.openUrl(qt.QUrl.fromLocalFile(str(path))):
            self.message.warn(f"No program here opens {path}.")

    def stop(self) -> None:
        self._timer.stop()
        self._running.hide()
        job, self.job = self.job, None
        if job:
            job.close()

    def reset(self) -> None:
        self.stop()
        self._hush()
        self._open.hide()
        self.questions.ask(())

    def _hush(self) -> None:
        self.message.tell()
        self._problems.tell()
        self._details.hide()

    def _cancelled(self) -> None:
        self.stop()
        self.message.tell("Cancelled.")
        self.session.refresh()
