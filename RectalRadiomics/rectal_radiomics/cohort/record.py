"""The file beside a features table that says how its features were made."""

import json
from importlib import metadata
from pathlib import Path
from typing import Literal

from rectal_radiomics import __version__
from rectal_radiomics.documents import Document
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Extraction, Protocol
from rectal_radiomics.files import write_text
from rectal_radiomics.tables.declaration import Declaration

_LIBRARIES = ("numpy", "scipy", "SimpleITK", "PyWavelets", "scikit-image")


class Record(Document):
    format: Literal["rectal-radiomics-features"] = "rectal-radiomics-features"
    version: Literal[1] = 1
    protocol: Protocol
    engine: str
    versions: dict[str, str]
    sha256: str
    """Of the table as written, to notice that someone has edited it since."""
    columns: tuple[Declaration, ...] = ()
    """What was declared of the cohort table's clinical columns."""


def beside(table: Path, part: str) -> Path:
    """The path of a table's companion: features.csv has features.notes.csv."""
    return table.with_name(f"{table.stem}.{part}")


def protocol_stamp(name: str, extraction: Extraction) -> str:
    """Goes in every row, so that the protocol stays known when the table is copied, merged or renamed."""
    return f"{name}@{extraction.fingerprint}"


def software_versions(engine: str) -> dict[str, str]:
    versions = {"rectal-radiomics": __version__} | {name: metadata.version(name) for name in _LIBRARIES}
    if engine == "pyradiomics":
        import radiomics

        versions[engine] = radiomics.__version__
    return versions


def write_record(table: Path, record: Record) -> None:
    write_text(beside(table, "record.json"), record.model_dump_json(indent=2) + "\n")


def read_record(table: Path) -> Record | None:
    path = beside(table, "record.json")
    if not path.is_file():
        return None
    try:
        return Record.parse(json.loads(path.read_bytes()), str(path))
    except ValueError:
        raise InputError(f"{path} is damaged", "delete it and run extract again.") from None
