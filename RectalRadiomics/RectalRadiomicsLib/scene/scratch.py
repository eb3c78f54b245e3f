"""Private folders for copies of patient images, which do not outlive their use or a crash."""

import shutil
import sys
import tempfile
import time
import weakref
from pathlib import Path
from typing import IO

_PREFIX = "RectalRadiomics-scratch-"
_LOCK = "in-use"


class Scratch:
    """Its lock is held by the operating system, which lets go of it however this process ends."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        lock = (self.path / _LOCK).open("wb")
        _hold(lock)
        self.remove = weakref.finalize(self, _remove, self.path, lock)


def removeAbandoned() -> None:
    """Remove what a crashed Slicer left, and nothing that a running one is using."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        try:
            if (folder / _LOCK).exists():
                with (folder / _LOCK).open("rb") as lock:
                    _hold(lock)
                (folder / _LOCK).unlink()
            elif time.time() - folder.stat().st_mtime < 60:
                continue  # It is being made just now.
        except OSError:
            continue
        shutil.rmtree(folder, ignore_errors=True)


def _hold(lock: IO[bytes]) -> None:
    if sys.platform != "win32":  # There an open file cannot be deleted, which is lock enough.
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove(folder: Path, lock: IO[bytes]) -> None:
    lock.close()
    shutil.rmtree(folder, ignore_errors=True)
