"""A command's progress and result, for a person at a terminal."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from rectal_radiomics.errors import InputError
from rectal_radiomics.verbs.result import Result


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
        with _unless_closed(sys.stderr):
            self._draw(stage, done, total)

    def _draw(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            from tqdm import tqdm

            self._close_bar()
            self._bar = tqdm(
                desc=stage,
                total=total,
                initial=done,
                smoothing=0.05,
                mininterval=0.1 if sys.stderr.isatty() else 10,
                bar_format="{desc:<24} {bar:24} {n}/{total}  {elapsed}, {remaining} left",
            )
            self._stage = stage
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def done(self, result: Result) -> None:
        self._close_bar()
        for problem in result.problems:
            _say(problem, sys.stderr)
        _say(result.summary, sys.stdout)
        for finding in result.set_aside:
            _say(finding.sentence, sys.stdout)

    def refused(self, error: InputError) -> None:
        self._close_bar()
        _say(str(error), sys.stderr)

    def _close_bar(self) -> None:
        if self._bar is not None:
            with _unless_closed(sys.stderr):
                self._bar.close()
        self._bar = None
        self._stage = ""


def _say(text: str, stream: TextIO) -> None:
    with _unless_closed(stream):
        print(text, file=stream, flush=True)


@contextmanager
def _unless_closed(stream: TextIO) -> Iterator[None]:
    """Once a reader such as ``head`` has left, the work goes on and the rest of the text goes nowhere."""
    try:
        yield
    except OSError:  # Windows reports a closed pipe as an invalid argument.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
