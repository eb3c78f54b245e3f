"""A command's progress and result, for the program that started it."""

import json
import multiprocessing
import os
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

from rectal_radiomics.cli.protocol import Done, Event, Progressed, Refused, Started, encode
from rectal_radiomics.errors import InputError
from rectal_radiomics.verbs.result import Result

_STANDBY_IMPORTS = (
    "rectal_radiomics.verbs.predict",
    "rectal_radiomics.verbs.segment",
    "rectal_radiomics.imaging.scan",
    "rectal_radiomics.features.extraction",
    "scipy.ndimage",
    "scipy.sparse.csgraph",
    "scipy.spatial",
    "skimage.measure",
    "pywt",
)


class Worker:
    """One JSON object a line. Slicer's interpreter hides behind a launcher, so closing stdin is what cancels."""

    def __init__(self) -> None:
        self._send(Started(pid=os.getpid()))

    def arguments(self, given: list[str]) -> list[str]:
        """The command to run. On standby, load the libraries first, and then wait for it as a JSON list."""
        if given == ["--standby"]:
            for module in _STANDBY_IMPORTS:
                with suppress(ImportError):  # The command that needs it reports it.
                    import_module(module)
            line = sys.stdin.buffer.readline()
            if not line:
                sys.exit(0)
            given = json.loads(line)
        threading.Thread(target=self._end_when_input_closes, daemon=True).start()
        return given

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

    @staticmethod
    def _end_when_input_closes() -> None:
        if sys.platform == "win32":
            # A read pending on stdin stalls the loading of DLLs there, so look at the pipe without reading it.
            import _winapi
            import msvcrt

            try:
                while True:
                    _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
                    time.sleep(0.1)
            except OSError:
                pass
        else:
            while os.read(0, 1024):
                pass
        for child in multiprocessing.active_children():
            child.terminate()
        os._exit(130)
