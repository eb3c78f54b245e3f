"""The core's command line in a child process. Threads stall inside Slicer, so its output is polled from a file."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass

import slicer

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib import MODULE_FOLDER
from RectalRadiomicsLib.scene.scratch import Scratch

_GRACE_SECONDS = 0.5
_ending: list[subprocess.Popen] = []


@dataclass(frozen=True)
class Outcome:
    summary: str
    problems: tuple[str, ...]
    """One sentence for each patient who failed."""


class Worker:
    """Loads its libraries at once, and then waits for its one command."""

    def __init__(self) -> None:
        self._scratch = Scratch()
        self.folder = self._scratch.path
        self.progress: tuple[str, int, int] | None = None
        self.pid: int | None = None
        """The interpreter's own. The process that we start is only its launcher."""
        self._read, self._done = 0, False
        paths = [str(MODULE_FOLDER), *filter(None, [os.environ.get("PYTHONPATH")])]
        python = (hasattr(slicer, "app") and shutil.which("PythonSlicer")) or sys.executable
        with (self.folder / "events").open("wb") as events, (self.folder / "errors").open("wb") as errors:
            self._process = subprocess.Popen(
                [python, "-P", "-m", "rectal_radiomics", "--worker", "--standby"],
                stdin=subprocess.PIPE,
                stdout=events,
                stderr=errors,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def start(self, arguments: list[str]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # It has died already, which poll reports.
            self._process.stdin.write(json.dumps(arguments).encode() + b"\n")
            self._process.stdin.flush()

    def poll(self) -> Outcome | None:
        """None while it runs. A refusal or a crash raises InputError."""
        alive = self.alive
        for event in self._newEvents():
            if event["event"] == "started":
                self.pid = event["pid"]
            elif event["event"] == "progress":
                self.progress = event["stage"], event["done"], event["total"]
            elif event["event"] == "refused":
                raise InputError(event["message"])
            elif event["event"] == "done":
                self._done = True
                return Outcome(event["summary"], tuple(event["problems"]))
        if alive:
            return None
        errors = (self.folder / "errors").read_text(encoding="utf-8", errors="replace").strip()
        logging.info("The RectalRadiomics worker ended with status %s:\n%s", self._process.returncode, errors)
        cause = errors.splitlines()[-1] if errors else f"status {self._process.returncode}"
        raise InputError(f"The computation stopped unexpectedly ({cause}). The scene is unchanged; try again.")

    def stop(self) -> None:
        """End it, with its children, and remove its files."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            if self._done:  # It is only unloading its libraries, which the window need not wait for.
                _ending[:] = [process for process in (*_ending, self._process) if process.poll() is None]
            else:
                self._process.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:  # It is still loading, or deep in native code.
            with suppress(InputError):
                self.poll()
            with suppress(OSError):
                os.kill(self.pid or self._process.pid, signal.SIGTERM)
            self._process.kill()
            self._process.wait()
        self._scratch.remove()

    def _newEvents(self) -> list[dict]:
        with (self.folder / "events").open("rb") as file:
            file.seek(self._read)
            whole = [line for line in file if line.endswith(b"\n")]
        self._read += sum(map(len, whole))
        return [json.loads(line) for line in whole if line.startswith(b'{"event"')]
