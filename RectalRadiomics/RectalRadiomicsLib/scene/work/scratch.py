"""Private folders for copies of patient images, which do not outlive their use or a crash."""

import atexit
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import IO

_PREFIX = "RectalRadiomics-scratch-"
_LOCK = "in-use"
_present: set["Scratch"] = set()


class Scratch:
    """Its lock is held by the operating system, which lets go of it however this process ends."""

    def __init__(self) -> None:
        self.path = _plainName(Path(tempfile.mkdtemp(prefix=_PREFIX)))
        self._lock = (self.path / _LOCK).open("wb")
        _hold(self._lock)
        _present.add(self)

    def remove(self) -> None:
        """Windows deletes no file that is open, so what stayed behind earlier is tried again each time."""
        self._lock.close()
        for scratch in list(_present):
            if scratch._lock.closed:
                shutil.rmtree(scratch.path, ignore_errors=True)
                if not scratch.path.exists():
                    _present.discard(scratch)


@atexit.register
def removeAll() -> None:
    for scratch in list(_present):
        scratch.remove()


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


def _plainName(folder: Path) -> Path:
    """ITK opens only ASCII paths on Windows, where the temporary folder lies under the user's name."""
    if sys.platform == "win32":
        import ctypes

        short = ctypes.create_unicode_buffer(1024)
        if ctypes.windll.kernel32.GetShortPathNameW(str(folder), short, len(short)):
            return Path(short.value)
    return folder
