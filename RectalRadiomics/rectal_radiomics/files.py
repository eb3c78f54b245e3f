"""Writing files so that an interrupted run leaves the old file or the new one, never half of either."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffixes, which takes the place of ``path`` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text in one step."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def move_together(moves: Iterable[tuple[Path, Path]]) -> None:
    """Move each file to its place, or none: Windows refuses to move one that a spreadsheet program has open."""
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.replace(source)
        raise


def file_checksum(path: Path) -> str:
    """Size and CRC-32: enough to notice an edit, and quick on a cohort's images."""
    from isal.isal_zlib import crc32

    crc = 0
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            crc = crc32(block, crc)
        return f"{file.tell()}-{crc:08x}"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def safe_name(identifier: str) -> str:
    """A file name for a patient ID or series name, distinct for distinct text even where case is ignored."""
    readable = re.sub(r"[^A-Za-z0-9-]+", "_", identifier).strip("_-")[:40] or "id"
    return f"{readable}-{hashlib.sha256(identifier.encode()).hexdigest()[:8]}"
