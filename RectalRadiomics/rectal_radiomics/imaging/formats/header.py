"""What a volume file says of itself, and the fields that this package adds to a header."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.source import UNKNOWN, Source
from rectal_radiomics.imaging.volume import Grid

SYNTHETIC_KEY = "RectalRadiomics_synthetic"
B_VALUES_KEY = "RectalRadiomics_b_values"
TIMES_KEY = "RectalRadiomics_times"
SOURCE_KEY = "RectalRadiomics_source"


@dataclass(frozen=True)
class Header:
    """A file's geometry, its number of volumes, its free fields, and where it comes from."""

    grid: Grid
    frames: int
    fields: dict[str, str]
    source: Source = UNKNOWN

    @property
    def synthetic(self) -> bool:
        return SYNTHETIC_KEY in self.fields or SYNTHETIC_KEY in self.fields.get("descrip", "")


def source_text(source: Source) -> str:
    """The value of ``SOURCE_KEY``."""
    return json.dumps(asdict(source))


def recorded_source(fields: dict[str, str]) -> Source:
    if SOURCE_KEY not in fields:
        return UNKNOWN
    values = json.loads(fields[SOURCE_KEY], object_hook=_with_tuples)
    return Source(**values | {"acquisition": Acquisition(**values["acquisition"])})


def _with_tuples(values: dict[str, object]) -> dict[str, object]:
    for key, value in values.items():
        if isinstance(value, list):
            values[key] = tuple(value)
    return values


def is_garbled(line: str) -> bool:
    """Whether a line of a text header holds control characters, as when bytes were overwritten."""
    return re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x7f]", line) is not None


def damaged(path: Path) -> InputError:
    cause = f"{path} is cut short, damaged or not in the format of its name"
    return InputError(cause, "copy or export it again.", kind="damaged", file=path)


def picture(name: Path | str) -> InputError:
    cause = f"{name} is a flat or colour picture, not an MR volume"
    return InputError(cause, "export the series itself.", kind="unreadable")


def complex_valued(name: Path | str) -> InputError:
    return InputError(f"{name} holds complex numbers", "export the magnitude image.", kind="unreadable")
