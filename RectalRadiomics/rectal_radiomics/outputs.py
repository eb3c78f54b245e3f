"""A run owns only what it wrote: its files appear together, under a lock, and are listed for the next run.

A verb writes under ``outputs.staging`` as if that were the output folder::

    with Outputs(out, "train", names=["model.json", "figures/*"], inputs=[table]) as outputs:
        save_model(model, outputs.staging / "model.json")
"""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath, file_checksum, move_together, safe_name
from rectal_radiomics.findings import Finding
from rectal_radiomics.ledger import STATE, Ledger


class Outputs:
    """The files of one run in one folder. They take their places when the block ends without an error.

    The last run's files are replaced or removed. Any other file in the way is set aside, and named in ``findings``.

    Args:
        folder: Where the files belong.
        run: Which earlier run this one replaces: the verb, with the file's name where it writes to a file.
        names: Glob patterns of what the verb writes, its main result first. They let a clash be refused before the
            work is done, and keep the files of an unlisted earlier result together.
        inputs: Files that the run reads, which it therefore may not replace or remove.
    """

    def __init__(
        self, folder: StrPath, run: str, *, names: Iterable[str] = (), inputs: Iterable[StrPath | None] = ()
    ) -> None:
        self.folder = Path(folder)
        self.findings: tuple[Finding, ...] = ()
        self._run = run
        self._names = list(names)
        self._inputs = {Path(path).resolve() for path in inputs if path}
        self._state = self.folder / STATE / safe_name(run)
        self.staging = self._state / "new"
        self._retained: set[str] = set()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, not a folder", "give another --out.")
        with ExitStack() as cleanup:
            if not self.folder.exists():
                cleanup.callback(self._remove_if_unused, self.folder)
            elif not self._state.parent.exists():
                cleanup.callback(self._remove_if_unused, self._state.parent)
            self._state.mkdir(parents=True, exist_ok=True)
            try:
                cleanup.enter_context(FileLock(self._state / "lock", blocking=False))
            except Timeout:
                raise InputError(
                    f"Another '{self._run}' is writing to {self.folder}", "let it finish, or give another --out."
                ) from None
            self._clear_scratch()
            cleanup.callback(self._clear_scratch)
            self.staging.mkdir()
            self._last = Ledger.read(self._state) or Ledger(self._run)
            self._refuse_clashes(name for name in self._names if "*" not in name)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        with self._cleanup:
            if error is None:
                # Runs of other names may write here too, and the last look for clashes must stay true.
                with FileLock(self._state.parent / "lock"):
                    self._publish()

    def final(self, staged: Path) -> Path:
        """Where a file under ``staging`` will be."""
        return self.folder / staged.relative_to(self.staging)

    def untouched(self, name: str) -> bool:
        """Whether the last run wrote this file, and nobody has changed it since."""
        return self._last.vouches_for(self.folder, name)

    def retain(self, name: str) -> None:
        """Leave a file of the last run where it is, edited or not."""
        self._retained.add(name)

    def _refuse_clashes(self, names: Iterable[str]) -> None:
        others = [ledger for ledger in Ledger.all_in(self.folder) if ledger.run != self._run]
        for name in names:
            path = self.folder / name
            if not path.exists():
                continue
            if path.resolve() in self._inputs:
                raise InputError(f"{path} is one of the inputs, and would be replaced", "give another --out.")
            if path.is_dir():
                raise InputError(f"{path} is a folder, where a file is to be written", "give another --out.")
            for other in others:
                if other.vouches_for(self.folder, name) and not self.untouched(name):
                    raise InputError(f"{path} is a result of '{other.run}'", "give another --out, or remove it.")

    def _publish(self) -> None:
        written = {}
        for path in sorted(self.staging.rglob("*")):
            if path.is_file():
                written[path.relative_to(self.staging).as_posix()] = file_checksum(path)
        self._refuse_clashes(written)

        leaving = {}
        set_aside = []
        earlier = _first_free(self.folder / f"earlier-{number}" for number in count(1))
        for name in self._outgoing(written):
            path = self.folder / name
            if self.untouched(name) or file_checksum(path) == written.get(name):
                leaving[path] = self._state / "old" / name
            elif name in self._last.files:
                leaving[path] = _first_free(_edited_names(path))
                set_aside.append(_kept(f"{path} had been edited, and is kept as {leaving[path]}.", leaving[path]))
            else:
                leaving[path] = earlier / name
        if any(place.is_relative_to(earlier) for place in leaving.values()):
            set_aside.append(_kept(f"Files that were in the way are kept in {earlier}.", earlier))

        ledger = self._last.only(self._retained).adding(written)
        # If the machine stops among the moves, the files of both runs must still be known as the verb's own.
        self._last.adding(written).write(self._state)
        arriving = [(self.staging / name, self.folder / name) for name in written]
        move_together([*leaving.items(), *arriving])
        ledger.write(self._state)
        self._remove_emptied_folders(leaving)
        self.findings = tuple(set_aside)

    def _outgoing(self, written: Iterable[str]) -> list[str]:
        """The files that are in the way, or that would pass for part of this result if they stayed."""
        names = set(written) | (set(self._last.files) - self._retained)
        if not self._last.files and self._names and (self.folder / self._names[0]).is_file():
            names.update(self._unlisted())
        outgoing = []
        for name in sorted(names):
            path = self.folder / name
            if path.is_file() and path.resolve() not in self._inputs:
                outgoing.append(name)
        return outgoing

    def _unlisted(self) -> set[str]:
        found: set[str] = set()
        for pattern in self._names:
            if "*" in pattern:
                found.update(path.relative_to(self.folder).as_posix() for path in self.folder.glob(pattern))
            else:
                found.add(pattern)
        for ledger in Ledger.all_in(self.folder):
            found -= set(ledger.files)
        return found

    def _remove_emptied_folders(self, paths: Iterable[Path]) -> None:
        folders: set[Path] = set()
        for path in paths:
            folders.update(path.relative_to(self.folder).parents[:-1])
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # It is not empty.
                (self.folder / folder).rmdir()

    def _clear_scratch(self) -> None:
        for scratch in (self.staging, self._state / "old"):
            shutil.rmtree(scratch, ignore_errors=True)

    def _remove_if_unused(self, made: Path) -> None:
        """A refused run leaves nothing behind."""
        if (self._state / Ledger.FILE).exists():
            return
        shutil.rmtree(self._state, ignore_errors=True)
        with suppress(OSError):  # Something else has been put there.
            self._state.parent.rmdir()
            made.rmdir()


def _edited_names(path: Path) -> Iterator[Path]:
    suffix = path.suffix
    for double in (".nii.gz", ".seg.nrrd"):
        if path.name.endswith(double):
            suffix = double
    for number in count(1):
        yield path.with_name(f"{path.name.removesuffix(suffix)}.edited-{number}{suffix}")


def _first_free(paths: Iterable[Path]) -> Path:
    return next(path for path in paths if not path.exists())


def _kept(sentence: str, place: Path) -> Finding:
    return Finding("kept", "note", sentence, file=place)
