"""A command's progress and result, for a person at a terminal."""

import io
import sys
from typing import Any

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

    def done(self, result: Result) -> None:
        self._close_bar()
        for problem in result.problems:
            print(problem, file=sys.stderr)
        print(result.summary)

    def refused(self, error: InputError) -> None:
        self._close_bar()
        print(error, file=sys.stderr)

    def _close_bar(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar, self._stage = None, ""
