"""Work that is split around commands of the core, so that a script can wait for it and the window need not."""

import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import save_model
from rectal_radiomics.progress import Progress, silent
from RectalRadiomicsLib.scene.work.scratch import Scratch
from RectalRadiomicsLib.scene.work.worker import Standby

T = TypeVar("T")

Steps = Generator[Sequence[object], Done, T]
Task = Callable[[Path], Steps[T]]
"""Given a private folder, it writes its input there, yields a command, and reads the output when it is resumed.

A command's refusal is raised where it was yielded.
"""


def command(*arguments: object) -> Task[Done]:
    """A task that is only its command."""

    def task(folder: Path) -> Steps[Done]:
        return (yield arguments)

    return task


def modelFile(model: Model, folder: Path) -> Path:
    """A command reads a model from a file."""
    save_model(model, folder / "model.json")
    return folder / "model.json"


class Job(Generic[T]):
    """A task under way. However it ends, its folder is gone, and its worker is idle or ended."""

    result: T

    def __init__(self, task: Task[T], standby: Standby | None = None) -> None:
        self._standby = standby or Standby()
        self._scratch = Scratch()
        self.folder = self._scratch.path
        self.worker = self._standby.take()
        self._steps = task(self.folder)
        self._started = False
        self._closed = False

    def poll(self) -> bool:
        """Go on as far as possible without waiting, and say whether the result is there."""
        try:
            self._advance()
        except StopIteration as end:
            self.result = end.value
            return True
        except BaseException:
            self.close()
            raise
        return False

    def _advance(self) -> None:
        if not self._started:
            self._started = True
            self._send(next(self._steps))
        try:
            done = self.worker.poll()
        except InputError as refusal:
            self._send(self._steps.throw(refusal))
        else:
            if done:
                self._send(self._steps.send(done))

    def _send(self, arguments: Sequence[object]) -> None:
        if not self.worker.idle:
            self._standby.giveBack(self.worker)
            self.worker = self._standby.take()
        # After work on the user's own files a worker is replaced, so that it holds none of them, nor their memory.
        private = any(isinstance(argument, Path) and argument.is_relative_to(self.folder) for argument in arguments[:2])
        self.worker.start([str(argument) for argument in arguments], last=not private)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._steps.close()
        self._standby.giveBack(self.worker)
        self._scratch.remove()

    def wait(self, progress: Progress = silent) -> T:
        told = None
        try:
            while not self.poll():
                now = self.worker.progress
                if now and now != told:
                    progress(now.stage, now.done, now.total)
                    told = now
                time.sleep(0.005)
        finally:
            self.close()
        return self.result
