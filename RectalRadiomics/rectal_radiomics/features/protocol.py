"""The protocol file: which features are extracted, and which recipe models them."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

import yaml

from rectal_radiomics.documents import Document
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath

SHIPPED = Path(__file__).with_name("protocols")


class FeatureSet(Document):
    """One pyradiomics parameter set, and the images it is applied to."""

    sequences: tuple[str, ...] | None = None
    setting: dict[str, Any] = {}
    imageType: dict[str, Any] = {}
    featureClass: dict[str, Any] = {}


class Extraction(Document):
    """All that decides feature values."""

    sets: tuple[FeatureSet, ...] = ()

    @property
    def fingerprint(self) -> str:
        content = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:10]


class Protocol(Document):
    """An extraction and a modelling recipe."""

    format: Literal["rectal-radiomics-protocol"] = "rectal-radiomics-protocol"
    version: Literal[1] = 1
    name: str
    title: str = ""
    extraction: Extraction
    retest_patients: int = 0
    modelling: str | dict[str, Any] = "standard"


def shipped_protocols() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def load_protocol(name_or_path: StrPath) -> Protocol:
    path = SHIPPED / f"{name_or_path}.yaml" if name_or_path in shipped_protocols() else Path(name_or_path)
    if not path.is_file():
        raise InputError(f"There is no protocol '{name_or_path}'; give a file or one of {shipped_protocols()}.")
    return Protocol.parse(yaml.safe_load(path.read_bytes()), str(path))
