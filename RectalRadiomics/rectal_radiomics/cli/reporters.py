"""Where a command's progress and result go: to a person's terminal, or to the program that started it."""

import io
import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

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


class Terminal:
    """Progress bars with the time left, then the summary; problems go to standard error."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def progress(self, stage: str, done: int, total: int) -> None:
        if total < 2:
            return
        if stage != self._stage:
            from tqdm import tqdm

            self._close_bar()
            self._stage = stage
            self._bar = tqdm(
                desc=stage,
                total=total,
                initial=done,
                smoothing=0.05,
                mininterval=0.1 if sys.stderr.isatty() else 10,
                bar_format="{desc:<24} {bar:24} {n}/{total}  {elapsed}, {remaining} left",
            )
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def done(self, summary: str, problems: Sequence[str]) -> None:
        self._close_bar()
        for problem in problems:
            print(problem, file=sys.stderr)
        print(summary)

    def refused(self, message: str) -> None:
        self._close_bar()
        print(message, file=sys.stderr)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar, self._stage = None, ""


class Worker:
    """One JSON object a line. Slicer's interpreter hides behind a launcher, so closing stdin is what cancels."""

    def __init__(self) -> None:
        self._send("started", pid=os.getpid())

    def arguments(self, given: list[str]) -> list[str]:
        """The command to run. On standby, load the libraries first, and then wait for it as a JSON list."""
        if given == ["--standby"]:
            for module in _STANDBY_IMPORTS:
                with suppress(ImportError):  # The command that needs it reports it.
                    import_module(module)
            given = json.loads(sys.stdin.buffer.readline() or sys.exit(0))
        threading.Thread(target=self._end_when_input_closes, daemon=True).start()
        return given

    def progress(self, stage: str, done: int, total: int) -> None:
        self._send("progress", stage=stage, done=done, total=total)

    def done(self, summary: str, problems: Sequence[str]) -> None:
        self._send("done", summary=summary, problems=list(problems))

    def refused(self, message: str) -> None:
        self._send("refused", message=message)

    @staticmethod
    def _send(event: str, **fields: object) -> None:
        print(json.dumps({"event": event, **fields}), flush=True)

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
        if multiprocessing := sys.modules.get("multiprocessing"):
            for child in multiprocessing.active_children():
                child.terminate()
        os._exit(130)
