"""What the files behind a loaded image say of it. Slicer drops most of that, so it is read and kept on the node."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import slicer
from pydantic import TypeAdapter

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.describing import Described, describe_series
from rectal_radiomics.imaging.reading import is_volume_file, read_header
from rectal_radiomics.imaging.series_kinds import Traits
from rectal_radiomics.imaging.source import UNKNOWN, Source
from RectalRadiomicsLib.scene.nodes.volumes import Node

_RECORDED = "RectalRadiomics.Headers"


@dataclass(frozen=True)
class Recorded:
    """Of one volume, or of all the frames of a sequence in their order."""

    source: Source = UNKNOWN
    traits: Traits | None = None
    bValues: tuple[float, ...] = ()
    times: tuple[float, ...] = ()
    """Seconds since midnight, so that phases which were loaded one by one can be put together."""
    gains: tuple[float | None, ...] = ()
    """Each frame's ``Source.gain``."""


_ADAPTER = TypeAdapter(Recorded)


def recordedOf(holder: Node, frames: int) -> Recorded:
    """``holder`` is a volume, or a sequence of so many frames."""
    if not holder.GetAttribute(_RECORDED):
        found = _fromDicom(holder, frames) or _fromFile(holder)
        if found is None:
            return Recorded()
        record(holder, found)
    return _parsed(holder.GetAttribute(_RECORDED))


def record(holder: Node, recorded: Recorded) -> None:
    holder.SetAttribute(_RECORDED, _ADAPTER.dump_json(replace(recorded, source=unnamed(recorded.source))).decode())


def unnamed(source: Source) -> Source:
    """With a digest for the patient's ID, which is only compared: Slicer writes attributes into saved files."""
    if not source.patient_id or source.patient_id.startswith("sha256:"):
        return source
    return replace(source, patient_id=f"sha256:{hashlib.sha256(source.patient_id.encode()).hexdigest()[:16]}")


@lru_cache(64)
def _parsed(text: str) -> Recorded:
    return _ADAPTER.validate_json(text)


def fileOf(holder: Node) -> Path | None:
    storage = holder.GetStorageNode()
    if storage and storage.GetFileName():
        return Path(storage.GetFullNameFromFileName())
    return None


def dicomFiles(holder: Node) -> list[str]:
    """Those that the DICOM browser loaded it from; for a sequence, frame after frame."""
    listed = holder.GetAttribute("MultiVolume.FrameFileList")
    database = getattr(slicer, "dicomDatabase", None)
    instances = (holder.GetAttribute("DICOM.instanceUIDs") or "").split()
    files = []
    if instances and database and database.isOpen:
        files = [database.fileForInstance(uid) for uid in instances]
    elif listed:
        files = listed.split(",")
    if all(file and Path(file).is_file() for file in files):
        return files
    return []


def _fromDicom(holder: Node, frames: int) -> Recorded | None:
    files = dicomFiles(holder)
    whole = files and _described(files)
    if not whole:
        return None
    # Slicer orders the frames by rules of its own, so each one's files are asked.
    size = len(files) // frames
    parts: list[Described | None] = [whole]
    if frames > 1:
        parts = [_described(files[n * size : (n + 1) * size]) for n in range(frames)]
    single = [part for part in parts if part and part.traits.volumes == 1]
    recorded = Recorded(whole.source, replace(whole.traits, volumes=frames))
    if len(single) < frames:
        return recorded
    recorded = replace(recorded, gains=tuple(part.source.gain for part in single))
    if whole.traits.has_b_values:  # GE and Siemens leave out a b-value of 0.
        return replace(recorded, bValues=tuple(max(part.b_values, default=0.0) for part in single))
    times = tuple(part.first_seconds for part in single if part.first_seconds is not None)
    if len(set(times)) < frames:
        return recorded
    return replace(recorded, times=times)


def _described(files: list[str]) -> Described | None:
    with suppress(InputError):  # Then only its name says what it is.
        return describe_series(files)
    return None


def _fromFile(holder: Node) -> Recorded | None:
    path = fileOf(holder)
    if path is None or not is_volume_file(path):
        return None
    with suppress(InputError, OSError):  # The file has gone, or only Slicer can read it.
        return Recorded(read_header(path).source)
    return Recorded()
