"""How an image was acquired, and the columns that carry this into a features table.

Nothing heavy is imported, since the module and the table readers use it too.
"""

import re
from dataclasses import dataclass

from rectal_radiomics.names import VISITS

SCANNER_COLUMN = "scanner"

ACQUISITION_FIELDS = ("vendor", "model", "field_t", "tr_ms", "te_ms", "b_values", "pixel_mm", "slice_mm")
"""The last part of each acquisition column's name."""

_COLUMN = re.compile(rf"({'|'.join(VISITS)})_([a-z0-9]+)_acquisition_({'|'.join(ACQUISITION_FIELDS)})")


@dataclass(frozen=True)
class Acquisition:
    """The scanner and settings behind one image. A plain file tells only its voxel size.

    Attributes:
        vendor: Siemens, GE, Philips, Canon, UIH, or else the manufacturer as the header spells it.
        model: The scanner's model name.
        field_tesla: The nominal field strength.
        repetition_ms: TR.
        echo_ms: TE.
        b_values: The distinct b-values in s/mm2, lowest first.
        pixel_mm: The side of a pixel within a slice; the geometric mean where the two sides differ.
        slice_mm: The distance between the centres of slices.
    """

    vendor: str = ""
    model: str = ""
    field_tesla: float | None = None
    repetition_ms: float | None = None
    echo_ms: float | None = None
    b_values: tuple[float, ...] = ()
    pixel_mm: float | None = None
    slice_mm: float | None = None

    @property
    def scanner(self) -> str:
        """Such as ``Siemens Skyra 3T``; empty where the header names no scanner."""
        words = [self.vendor, self.model]
        if self.field_tesla and any(words):
            words.append(f"{self.field_tesla:g}T")
        return " ".join(filter(None, words))

    def cells(self) -> dict[str, str]:
        """The text for each of ``ACQUISITION_FIELDS``; empty where it is unknown."""
        return {
            "vendor": self.vendor,
            "model": self.model,
            "field_t": _text(self.field_tesla),
            "tr_ms": _text(self.repetition_ms),
            "te_ms": _text(self.echo_ms),
            "b_values": " ".join(f"{b:g}" for b in self.b_values),
            "pixel_mm": _text(self.pixel_mm),
            "slice_mm": _text(self.slice_mm),
        }

    def columns(self, visit: str, sequence: str) -> dict[str, str]:
        """What is known, under the names that a features table uses."""
        return {str(AcquisitionColumn(visit, sequence, field)): text for field, text in self.cells().items() if text}


@dataclass(frozen=True)
class AcquisitionColumn:
    """The parts of a name such as ``pre_t2w_acquisition_te_ms``. Such a column describes a site, not a patient."""

    visit: str
    sequence: str
    field: str

    def __str__(self) -> str:
        return f"{self.visit}_{self.sequence}_acquisition_{self.field}"


def acquisition_column(name: str) -> AcquisitionColumn | None:
    """Split an acquisition column's name; None for any other column."""
    match = _COLUMN.fullmatch(name)
    if match is None:
        return None
    return AcquisitionColumn(*match.groups())


def _text(number: float | None) -> str:
    if number is None:
        return ""
    return f"{round(number, 3):g}"
