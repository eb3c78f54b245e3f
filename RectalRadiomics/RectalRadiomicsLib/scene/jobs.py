"""Work that is split around one command of the core, so that a script can wait for it and the window need not."""

import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any

from rectal_radiomics.progress import Progress, silent
from RectalRadiomicsLib.scene.worker import Outcome, Worker

Steps = Generator[Sequence[object], Outcome, Any]
Task = Callable[[Path], Steps]
"""Given a private folder, it writes its input there, yields a command, and reads the output when it is resumed."""


def command(*arguments: object) -> Task:
    """A task that is only its command, and whose result is that command's outcome."""

    def task(folder: Path) -> Steps:
        return (yield arguments)

    return task


class Job:
    """A task under way. However it ends, its process and its folder are gone."""

    def __init__(self, task: Task, worker: Worker | None = None) -> None:
        self.worker = worker or Worker()
        self.result: Any = None
        self._steps = task(self.worker.folder)
        self._started = False

    def poll(self) -> bool:
        """Go on as far as possible without waiting, and say whether the result is there."""
        try:
            if not self._started:
                self._started = True
                self.worker.start([str(argument) for argument in next(self._steps)])
            if outcome := self.worker.poll():
                self._steps.send(outcome)
        except StopIteration as end:
            self.result = end.value
            return True
        except BaseException:
            self.close()
            raise
        return False

    def close(self) -> None:
        self._steps.close()
        self.worker.stop()

    def wait(self, progress: Progress = silent) -> Any:
        told = None
        try:
            while not self.poll():
                if (now := self.worker.progress) and now != told:
                    progress(*now)
                    told = now
                time.sleep(0.01)
        finally:
            self.close()
        return self.result
