"""A panel's job: its progress, its Cancel button, and what became of it."""

import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import Message, button, column, row
from RectalRadiomicsLib.scene.jobs import Job, Task
from RectalRadiomicsLib.scene.worker import Outcome

_EXTENSION = "SlicerRadiomics"
_PROBLEMS_SHOWN = 3


class Runner:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.job: Job | None = None
        self.message = Message(f"{name}Message")
        self._bar = qt.QProgressBar()
        self._bar.objectName = f"{name}Progress"
        self._running = row(self._bar, button("Cancel", self._cancelled, f"{name}Cancel"), wide=self._bar)
        self._running.hide()
        self.widget = column(self._running, self.message.widget)
        self._timer = qt.QTimer(self.widget)
        self._timer.interval = 20
        self._timer.connect("timeout()", self._poll)

    def guarded(self, action: Callable[..., object]) -> Callable[..., None]:
        """A slot whose refusal is said in the panel, and after which the panels are up to date."""

        def slot(*arguments: object) -> None:
            if not self.job:
                self.message.tell()
            self._attempt(lambda: action(*arguments))
            self.session.refresh()

        return slot

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except InputError as error:
            self.message.warn(str(error))
        except OSError as error:
            self.message.warn(
                f"Cannot use {error.filename2 or error.filename or 'a file'} ({error.strerror or error}); "
                "close any program that has it open, and check its permissions and the free space."
            )

    def start(self, title: str, task: Task, finished: Callable[[Any], object]) -> None:
        self.stop()
        self.job, self._finished = Job(task, self.session.takeWorker()), finished
        self.message.tell(f"{title}…")
        self._bar.setRange(0, 0)
        self._running.show()
        self._timer.start()

    def _poll(self) -> None:
        job = self.job
        self._timer.stop()  # Loading a result can run the event loop.
        try:
            self._attempt(self._advance)
        finally:
            if self.job is job and not self._timer.isActive():
                self.stop()
        if not self.job:
            self.session.refresh()
            self.session.warmUp()

    def _advance(self) -> None:
        assert self.job
        if self.job.poll():
            result = self.job.result
            self.stop()
            self.message.tell()
            self._finished(result)
            return
        if (progress := self.job.worker.progress) and progress[2] > 1:
            self._bar.setRange(0, progress[2])
            self._bar.value, self._bar.format = progress[1], f"{progress[0]}: %v of %m"
        self._timer.start()

    def report(self, outcome: Outcome, folder: Path) -> None:
        """Files in the folder go by their names alone, as the panel is narrow."""
        more = len(outcome.problems) - _PROBLEMS_SHOWN
        lines = [outcome.summary, *outcome.problems[:_PROBLEMS_SHOWN], *[f"And {more} more."] * (more > 0)]
        (self.message.warn if outcome.problems else self.message.tell)(
            "\n".join(lines).replace(f"{folder}{os.sep}", "")
        )

    def stop(self) -> None:
        self._timer.stop()
        self._running.hide()
        job, self.job = self.job, None
        if job:
            job.close()

    def reset(self) -> None:
        self.stop()
        self.message.tell()

    def _cancelled(self) -> None:
        self.stop()
        self.message.tell("Cancelled.")
        self.session.refresh()
        self.session.warmUp()


def requirePyradiomics() -> None:
    """Offer the extension that supplies it. It is usable only after a restart, so this then still refuses."""
    if importlib.util.find_spec("radiomics"):
        return
    if sys.platform == "darwin":
        raise InputError(f"{_EXTENSION} has no macOS build; the built-in engine gives the same features.")
    question = f"The pyradiomics engine comes with the {_EXTENSION} extension. Download and install it now?"
    if slicer.util.confirmYesNoDisplay(question, "Rectal Radiomics"):
        if slicer.app.extensionsManagerModel().installExtensionFromServer(_EXTENSION, False):
            raise InputError(f"{_EXTENSION} is installed; save your work and restart Slicer to use it.")
        raise InputError(f"{_EXTENSION} could not be installed; try the Extensions Manager, or the built-in engine.")
    raise InputError("pyradiomics is not installed, so the built-in engine stays chosen.")
