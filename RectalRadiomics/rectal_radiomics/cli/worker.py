"""A command's progress and result, for the program that started it."""

import json
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue

from rectal_radiomics.cli.protocol import Done, Event, Progressed, Refused, Started, encode
from rectal_radiomics.errors import InputError
from rectal_radiomics.verbs.result import Result

_STANDBY_IMPORTS = (
    "rectal_radiomics.verbs.predict",
    "rectal_radiomics.verbs.segment",
    "rectal_radiomics.imaging.scan",
    "rectal_radiomics.features.extraction",
    "rectal_radiomics.measurements.staging",
    "rectal_radiomics.reports.patient_page",
    "SimpleITK",
    "pywt",
)


class Worker:
    """One JSON object a line. Slicer's interpreter hides behind a launcher, so closing stdin is what cancels."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._send(Started(pid=os.getpid()))
        threading.Thread(target=self._listen, daemon=True).start()

    def commands(self, given: list[str]) -> Iterator[list[str]]:
        """The one that was given. On standby, load the libraries, and then take a JSON list from each line."""
        if given != ["--standby"]:
            yield given
            return
        for module in _STANDBY_IMPORTS:
            if self._lines.empty():  # A command that is waiting loads only what it needs.
                with suppress(ImportError):  # That command reports it.
                    import_module(module)
        while True:
            yield json.loads(self._lines.get())

    def progress(self, stage: str, done: int, total: int) -> None:
        self._send(Progressed(stage=stage, done=done, total=total))

    def done(self, result: Result) -> None:
        self._send(Done.of(result))

    def refused(self, error: InputError) -> None:
        self._send(Refused.of(error))

    @staticmethod
    def _send(event: Event) -> None:
        sys.stdout.buffer.write(encode(event))
        sys.stdout.buffer.flush()

    def _listen(self) -> None:
        """Pass on each line, and end the process, with its children, when the input closes."""
        begun = b""
        for received in iter(_receive, b""):
            *lines, begun = (begun + received).split(b"\n")
            for line in lines:
                self._lines.put(line)
        for child in multiprocessing.active_children():
            child.terminate()
        os._exit(130)


def _receive() -> bytes:
    """Wait for input; empty once it is closed."""
    if sys.platform == "win32":
        # A read pending on stdin stalls the loading of DLLs there, so look at the pipe until it holds something.
        import _winapi
        import msvcrt

        try:
            while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0]:
                time.sleep(0.01)
        except OSError:
            return b""
    return os.read(0, 2**16)
