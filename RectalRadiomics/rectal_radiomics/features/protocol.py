"""The protocol file: which features are extracted, and which recipe models them."""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.feature_set import FeatureSet
from rectal_radiomics.features.plan import names_of
from rectal_radiomics.features.settings import MapSettings, Sparse
from rectal_radiomics.files import StrPath
from rectal_radiomics.names import RING
from rectal_radiomics.yaml_files import read_yaml

SHIPPED = Path(__file__).with_name("protocols")
DEFAULT_PROTOCOL = "robust"
MAX_BYTES = 256 * 2**10


class Extraction(Sparse):
    """All that decides feature values."""

    visits: tuple[Literal["pre", "mid", "post"], ...] = Field(default=("pre", "mid", "post"), min_length=1)
    regions: tuple[Literal["tumour", "mesorectum", "rectum", "peritumoral"], ...] = Field(
        default=("tumour",), min_length=1
    )
    ring_mm: float = Field(default=5, gt=0, le=30)
    """How far from the tumour the peritumoral region reaches."""
    changes: bool = False
    """Whether to add each feature's rate of change since ``pre``."""
    axes: Literal["patient", "stored"] = "patient"
    """With "stored", values depend on a file's axis order and number type exactly as pyradiomics' do."""
    phase_times: tuple[PositiveFloat, ...] = ()
    """Seconds after contrast arrives, for dce2 onward."""
    sets: tuple[FeatureSet, ...] = Field(min_length=1)

    @property
    def fingerprint(self) -> str:
        """The same for extractions that differ only in key order, or in spelling out a default."""
        return hashlib.sha256(json.dumps(self.model_dump(mode="json"), sort_keys=True).encode()).hexdigest()[:10]

    def sets_for(self, sequence: str) -> list[FeatureSet]:
        """Those that name the sequence, and those that name none unless it is derived from others."""
        derived = sequence == "enhancement" or sequence.startswith("sub")
        return [each for each in self.sets if sequence in (each.sequences or ()) or not (each.sequences or derived)]

    def feature_names(self, sequence: str) -> list[str]:
        names = []
        for feature_set in self.sets_for(sequence):
            names += names_of(feature_set)
        return names

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.changes and ("pre" not in self.visits or len(set(self.visits)) < 2):
            raise ValueError("'changes' needs the visit 'pre' and a later one")
        if self.ring_mm != Extraction.model_fields["ring_mm"].default and RING not in self.regions:
            raise ValueError(f"'ring_mm' needs the region '{RING}'")
        sequences: set[str] = set()
        for feature_set in self.sets:
            sequences.update(feature_set.sequences or ["image"])
        for sequence in sorted(sequences):
            counts = Counter(self.feature_names(sequence))
            if len(counts) < counts.total():
                raise ValueError(f"two sets give {counts.most_common(1)[0][0]} on {sequence}; make one a variant")
            phase = sequence.removeprefix("dce").removeprefix("sub")
            if self.phase_times and phase.isdigit() and int(phase) > len(self.phase_times) + 1:
                raise ValueError(f"'phase_times' has no time for {sequence}")
        return self


class Protocol(Document):
    """An extraction, and the recipe that models its features."""

    format: Literal["rectal-radiomics-protocol"] = "rectal-radiomics-protocol"
    version: Literal[1] = 1
    name: str
    title: str = ""
    extraction: Extraction
    retest_patients: NonNegativeInt = 0
    """How many patients are extracted again with a varied contour, for a recipe that filters by ICC."""
    modelling: str | dict[str, Any] = "standard"
    maps: MapSettings = Field(default=MapSettings.model_construct(), exclude=True)
    """Left out of a table's record, since no value there depends on it."""


def shipped_protocols() -> list[str]:
    """Their names, the default first."""
    return sorted((path.stem for path in SHIPPED.glob("*.yaml")), key=lambda name: (name != DEFAULT_PROTOCOL, name))


def load_protocol(name_or_path: StrPath) -> Protocol:
    """A shipped protocol, a protocol file, or a plain pyradiomics parameter file."""
    path = Path(name_or_path)
    if name_or_path in shipped_protocols():
        path = SHIPPED / f"{name_or_path}.yaml"
    if not path.is_file():
        raise InputError(f"There is no protocol '{name_or_path}'", f"give a file, or {', '.join(shipped_protocols())}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is larger than the {MAX_BYTES >> 10} kB that a protocol may be", "choose another file."
        )
    return protocol_from(_read_yaml(path), path.name, str(path))


def protocol_from(content: dict[str, Any], file_name: str, source: str) -> Protocol:
    """From what a user wrote in a protocol or parameter file. ``source`` stands for the file in messages."""
    name = Path(file_name).stem
    if content.keys() & Protocol.model_fields.keys():
        naming = {"name": content.get("name") or name, "title": content.get("title") or ""}
        protocol = Protocol.parse(content | naming, source)
    else:
        maps = content.pop("voxelSetting", None) or {}
        if isinstance(maps, dict):
            maps = {"initValue": 0} | maps
        everything = {"regions": ("tumour", "mesorectum", "rectum"), "axes": "stored"}
        extraction = Extraction.parse(everything | {"sets": [FeatureSet.parse(content, source)]}, source)
        protocol = Protocol(
            name=name,
            title=f"pyradiomics parameters from {file_name}",
            extraction=extraction,
            maps=MapSettings.parse(maps, source),
        )

    sets = tuple(feature_set.spelt_out() for feature_set in protocol.extraction.sets)
    if sets == protocol.extraction.sets:
        return protocol
    extraction = Extraction.parse(dict(protocol.extraction) | {"sets": sets}, source)
    return protocol.model_copy(update={"extraction": extraction})


def _read_yaml(path: Path) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict) or not content:
        raise InputError(f"{path} holds no settings", "give a protocol file or a pyradiomics parameter file.")
    return content
