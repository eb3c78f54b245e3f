"""The core's command line in a child process. Threads stall inside Slicer, so its output is polled from a file."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import slicer

from rectal_radiomics.cli.protocol import Done, Event, Progressed, Refused, Started, decode
from rectal_radiomics.errors import InputError
from RectalRadiomicsLib import MODULE_FOLDER
from RectalRadiomicsLib.scene.work.scratch import Scratch

_GRACE_SECONDS = 0.5
_START = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "runpy.run_module('rectal_radiomics', run_name='__main__', alter_sys=True)"
)
"""Slicer's launcher puts its own packages before PYTHONPATH, where a pip-installed core would win over ours."""
_ending: list["Worker"] = []


class Worker:
    """Loads its libraries at once, and then waits for a command."""

    def __init__(self) -> None:
        self.progress: Progressed | None = None
        self.pid: int | None = None
        """The interpreter's own. The process that we start is only its launcher."""
        self._scratch = Scratch()
        self._events = self._scratch.path / "events"
        self._errors = self._scratch.path / "errors"
        self._read = 0
        self._busy = False
        self._spent = False
        self._folder = Path.cwd()
        python = (hasattr(slicer, "app") and shutil.which("PythonSlicer")) or sys.executable
        temporary = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._scratch.path))
        with self._events.open("wb") as events, self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                [python, "-P", "-c", _START, str(MODULE_FOLDER), "--worker", "--standby"],
                stdin=subprocess.PIPE,
                stdout=events,
                stderr=errors,
                env=os.environ | temporary,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def idle(self) -> bool:
        """Whether it can take a command."""
        return self.alive and not self._busy and not self._spent and self._folder == Path.cwd()

    def start(self, arguments: list[str], *, last: bool) -> None:
        assert self._process.stdin
        self._busy = True
        self._spent = last
        self.progress = None
        with suppress(OSError):  # It has died already, which poll reports.
            self._process.stdin.write(json.dumps(arguments).encode() + b"\n")
            self._process.stdin.flush()

    def poll(self) -> Done | None:
        """None while it runs. A refusal or a crash raises InputError."""
        alive = self.alive
        for event in self._newEvents():
            if isinstance(event, Started):
                self.pid = event.pid
            elif isinstance(event, Progressed):
                self.progress = event
            else:
                self._busy = False
                if isinstance(event, Refused):
                    raise event.error()
                return event
        if alive:
            return None
        errors = self._errors.read_text(encoding="utf-8", errors="replace").strip()
        logging.info("The RectalRadiomics worker ended with status %s:\n%s", self._process.returncode, errors)
        cause = errors.rpartition("\n")[2] or f"status {self._process.returncode}"
        raise InputError(
            f"The computation stopped unexpectedly ({cause}). The scene is unchanged", "try again.", kind="crashed"
        )

    def stop(self) -> None:
        """End it, with its children, and remove its files."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        if self._busy:
            self._awaitEnd()
        # One that only unloads its libraries is not waited for. On Windows its files can go only once it has ended.
        _ending.append(self)
        for worker in list(_ending):
            ended = not worker.alive
            worker._scratch.remove()
            if ended:
                _ending.remove(worker)

    def _awaitEnd(self) -> None:
        try:
            self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:  # It is still loading, or deep in native code.
            with suppress(InputError):
                self.poll()
            with suppress(OSError):
                os.kill(self.pid or self._process.pid, signal.SIGTERM)
            self._process.kill()
            self._process.wait()

    def _newEvents(self) -> Iterator[Event]:
        with self._events.open("rb") as file:
            file.seek(self._read)
            whole = [line for line in file if line.endswith(b"\n")]
        self._read += sum(map(len, whole))
        return filter(None, map(decode, whole))


class Standby:
    """Loading the libraries takes longer than a prediction, so while this is on, a worker waits with them loaded."""

    def __init__(self) -> None:
        self._on = False
        self._worker: Worker | None = None

    def turnOn(self) -> None:
        self._on = True
        self._worker = self._worker or Worker()

    def turnOff(self) -> None:
        self._on = False
        if self._worker:
            self._worker.stop()
        self._worker = None

    def take(self) -> Worker:
        worker, self._worker = self._worker, None
        if worker and worker.idle:
            return worker
        if worker:
            worker.stop()
        return Worker()

    def giveBack(self, worker: Worker) -> None:
        if self._on and worker.idle and not self._worker:
            self._worker = worker
            return
        worker.stop()
        if self._on:
            self.turnOn()
