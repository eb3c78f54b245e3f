"""The list of what a run wrote, by which its successor tells those files from the user's own."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import ClassVar

from rectal_radiomics.files import file_checksum, write_text

STATE = ".rectal-radiomics"
"""The hidden folder, in each output folder, that holds the ledgers, the locks and unfinished files."""


@dataclass(frozen=True)
class Ledger:
    """A run's name, and the checksums that each of its files may have."""

    FILE: ClassVar[str] = "written.json"

    run: str
    files: Mapping[str, list[str]] = field(default_factory=dict)

    @staticmethod
    def read(state: Path) -> "Ledger | None":
        """None where it is missing or damaged: files that nothing vouches for are set aside, so none is lost."""
        try:
            content = json.loads((state / Ledger.FILE).read_text(encoding="utf-8"))
            files = {name: list(checksums) for name, checksums in content["files"].items() if _is_inside(name)}
            return Ledger(content["run"], files)
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, AttributeError):
            return None

    @staticmethod
    def all_in(folder: Path) -> list["Ledger"]:
        ledgers = map(Ledger.read, sorted((folder / STATE).iterdir()))
        return [ledger for ledger in ledgers if ledger]

    def write(self, state: Path) -> None:
        write_text(state / self.FILE, json.dumps({"run": self.run, "files": self.files}, indent=1) + "\n")

    def vouches_for(self, folder: Path, name: str) -> bool:
        path = folder / name
        return name in self.files and path.is_file() and file_checksum(path) in self.files[name]

    def only(self, names: Collection[str]) -> "Ledger":
        return Ledger(self.run, {name: checksums for name, checksums in self.files.items() if name in names})

    def adding(self, checksums: Mapping[str, str]) -> "Ledger":
        files = dict(self.files)
        for name, checksum in checksums.items():
            files[name] = sorted({*files.get(name, []), checksum})
        return Ledger(self.run, files)


def _is_inside(name: str) -> bool:
    """A folder may have come from someone else, and its ledger must not reach out of it."""
    path = PurePath(name)
    return not path.anchor and ".." not in path.parts
