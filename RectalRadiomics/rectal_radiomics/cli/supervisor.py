"""Running a command in a child process, so that a crash in a native library still ends in a message.

The child starts before any large library is loaded, which is why this costs next to nothing.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType


def supervise(command: Callable[[], int]) -> int:
    """The command's exit status; negative, or above 255 on Windows, if it crashed."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    child = context.Process(target=_run, args=(command,))  # type: ignore[attr-defined]
    child.start()

    def pass_on(number: int, frame: FrameType | None) -> None:
        if sys.platform != "win32" and child.is_alive():  # On Windows the console tells every process itself.
            os.kill(child.pid, number)

    signal.signal(signal.SIGINT, pass_on)
    child.join()
    return child.exitcode


def _run(command: Callable[[], int]) -> None:
    signal.signal(signal.SIGINT, _interrupt_once)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.exit(command())


def _interrupt_once(number: int, frame: FrameType | None) -> None:
    """Ctrl+C comes from the terminal and again from the parent, and the second must not cut the clean-up short."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
