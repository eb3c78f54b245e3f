"""Each task's stored outcome, so that a rerun neither judges nor computes what has not changed."""

import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from rectal_radiomics.cohort.gate.evidence import Inspection
from rectal_radiomics.cohort.patient_result import PatientResult
from rectal_radiomics.files import write_text

_OWN_NAME = re.compile(r"-[0-9a-f]{8}(\.retest)?\.jsonl$")
_LAYOUT = 5
"""Raise this when the file changes, or when the gate learns to stop what it let through."""


@dataclass(frozen=True)
class Entry:
    """What is known of a task, short of its features.

    Attributes:
        stamp: Of the input files' sizes and dates.
        digest: Of their bytes.
        inspection: What the gate found.
        measured: Whether there is a result, which there is not for a patient whom the gate stopped.
        dice: For a second reading, each contour's overlap with the first, by names such as ``pre_tumour``.
    """

    stamp: str
    digest: str
    inspection: Inspection
    measured: bool
    dice: dict[str, float]


@dataclass(frozen=True)
class ResultStore:
    """A file for each task, of three lines: the method with a checksum, the entry, and the result.

    Attributes:
        folder: Where the files are.
        method: Names the protocol, the engine and the software; results of any other are stale.
    """

    folder: Path
    method: str

    @property
    def has_unlisted_retest(self) -> bool:
        """Whether version 0.1.0 simulated a second reading here. It kept no list of what it wrote."""
        return any(self.folder.glob("*.retest.jsonl"))

    def entry(self, name: str) -> Entry | None:
        try:
            head, _, body = self._path(name).read_bytes().partition(b"\n")
            if head.decode() == self._head(body):  # A power cut can leave half a file.
                return _entries().validate_json(body.partition(b"\n")[0])
        except (OSError, ValueError):
            pass
        return None

    def result(self, name: str) -> PatientResult:
        return PatientResult(**json.loads(self._path(name).read_bytes().splitlines()[2]))

    def save(self, name: str, entry: Entry, result: PatientResult | None) -> None:
        body = f"{_entries().dump_json(entry).decode()}\n{json.dumps(result and vars(result))}\n"
        write_text(self._path(name), f"{self._head(body.encode())}\n{body}")

    def keep_only(self, names: Iterable[str]) -> None:
        """Nothing stays of a patient who has been taken out of the cohort."""
        wanted = set(map(self._path, names))
        for path in self.folder.glob("*.jsonl"):
            if path not in wanted and _OWN_NAME.search(path.name):
                path.unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def _head(self, body: bytes) -> str:
        return json.dumps({"layout": _LAYOUT, "method": self.method, "checksum": zlib.crc32(body)})


@cache
def _entries() -> TypeAdapter[Entry]:
    return TypeAdapter(Entry)
