"""What the header of one DICOM image says, whichever vendor wrote it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from rectal_radiomics.imaging.dicom import vendors
from rectal_radiomics.imaging.dicom.tags import Tags

SERIES_KEYWORDS = (
    "ImageType", "FrameType", "ComplexImageComponent", "AcquisitionContrast", "StudyDate", "SOPClassUID",
    "Modality", "Manufacturer", "ManufacturerModelName", "MagneticFieldStrength", "SeriesDescription", "ProtocolName",
    "PatientName", "PatientID", "PatientBirthDate", "SpecificCharacterSet",
    "ContrastBolusAgent", "ScanningSequence", "ScanOptions", "MRAcquisitionType", "SequenceName", "PulseSequenceName",
    "EchoPulseSequence", "EchoPlanarPulseSequence", "InversionRecovery", "SpectrallySelectedSuppression",
    "SliceThickness", "SpacingBetweenSlices", "RepetitionTime", "EchoTime", "EffectiveEchoTime", "EchoNumbers",
    "FlipAngle", "StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber",
    "FrameOfReferenceUID", "ImageOrientationPatient", "TemporalResolution", "SamplesPerPixel", "Rows", "Columns",
    "PhotometricInterpretation", "PixelSpacing", "BitsAllocated", "BitsStored", "PixelRepresentation",
)  # fmt: skip
"""The standard attributes that ``series_of`` reads, but for a parametric map's quantity."""

PARAMETRIC_MAP = "1.2.840.10008.5.1.4.1.1.30"
_ADC_CODE = "113041"
_COMPONENTS = {
    "exponential ADC": {"EADC", "EXP"},
    "ADC": {"ADC"},
    "anisotropy": {"FA"},
    "phase": {"P", "PHASE", "PHASE MAP"},
    "real": {"R", "REAL"},
    "imaginary": {"I", "IMAGINARY"},
    "fraction": {"FF", "WF", "FAT_FRAC", "FAT_FRACTION", "WATER_FRAC", "WATER_FRACTION"},
    "map": {"T2_STAR", "R2_STAR", "T2_STAR MAP", "R2_STAR MAP", "B0", "B0 MAP", "FIELD_MAP"},
    "water": {"W", "WATER"},
    "fat": {"F", "FAT"},
    "in-phase": {"IP", "IN_PHASE"},
    "opposed-phase": {"OP", "OUT_PHASE", "OPP_PHASE", "OUT_OF_PHASE"},
}
_CLOCK = re.compile(r"(\d\d):?(\d\d):?(\d\d(?:\.\d+)?)?")


class Person(NamedTuple):
    """Held only to tell patients apart, and to keep the name and birth date out of what is written."""

    id: str
    name: str
    birth_date: str


@dataclass(frozen=True, slots=True)
class PixelFormat:
    """How one frame's values are stored."""

    rows: int
    columns: int
    kind: str
    """NumPy's: u, i or f."""
    bits_allocated: int
    bits_stored: int

    @property
    def dtype(self) -> str:
        return f"<{self.kind}{max(self.bits_allocated // 8, 1)}"

    @property
    def frame_bytes(self) -> int:
        return self.rows * self.columns * self.bits_allocated // 8


@dataclass(frozen=True, slots=True)
class Series:
    """What the slices of one acquisition share."""

    person: Person
    study_uid: str
    study_date: str
    frame_uid: str
    uid: str
    number: int
    sop_class: str
    modality: str
    vendor: str
    """One of the makers whose private tags are known; else empty."""
    manufacturer: str
    model: str
    field_tesla: float | None
    description: str
    image_type: frozenset[str]
    component: str
    """Which of the images that one acquisition yields: ADC, water, fat and so on; empty for the plain magnitude."""
    technique: frozenset[str]
    """SE, GR, EP, IR, FS (fat suppressed), 2D, 3D."""
    sequence_name: str
    repetition_ms: float | None
    echo_ms: float | None
    echo: float | None
    """Tells the echoes of one series apart."""
    flip_degrees: float | None
    contrast_agent: bool
    phase_seconds: float | None
    orientation: tuple[float, ...]
    pixel_mm: tuple[float, ...]
    slice_mm: float | None
    colour: bool
    pixels: PixelFormat


class Slice(NamedTuple):
    """One 2D image: a classic file, or one frame of an enhanced one."""

    series: Series
    path: str
    frame: int
    offset: int | None
    """Where its pixels start in the file; None where they are compressed or big-endian."""
    uid: str
    position: tuple[float, ...]
    b_value: float | None
    seconds: float | None
    """Since midnight."""
    trigger_seconds: float
    temporal_position: float
    acquisition: float
    instance: float
    slope: float
    intercept: float
    gain: float | None
    """Philips scales each series for display; equal signals have equal values divided by this."""


def series_of(tags: Tags, *, floating: bool = False) -> Series:
    vendor = vendors.vendor_of(tags)
    image_type = {*tags.words("ImageType"), *tags.words("FrameType"), tags.text("AcquisitionContrast")}
    return Series(
        person=Person(tags.text("PatientID"), tags.text("PatientName"), tags.text("PatientBirthDate")),
        study_uid=tags.text("StudyInstanceUID"),
        study_date=tags.text("StudyDate"),
        frame_uid=tags.text("FrameOfReferenceUID"),
        uid=tags.text("SeriesInstanceUID"),
        number=int(tags.number("SeriesNumber") or 0),
        sop_class=tags.text("SOPClassUID"),
        modality=tags.text("Modality"),
        vendor=vendor,
        manufacturer=tags.text("Manufacturer"),
        model=tags.text("ManufacturerModelName"),
        field_tesla=_nominal_field(tags.number("MagneticFieldStrength")),
        description=tags.text("SeriesDescription") or tags.text("ProtocolName"),
        image_type=frozenset(image_type - {""}),
        component=_component(tags, vendor),
        technique=_technique(tags),
        sequence_name=tags.text("SequenceName") or tags.text("PulseSequenceName"),
        repetition_ms=tags.number("RepetitionTime"),
        echo_ms=tags.number("EffectiveEchoTime", "EchoTime"),
        echo=tags.number("EchoNumbers", "EffectiveEchoTime") or 1,
        flip_degrees=tags.number("FlipAngle"),
        contrast_agent=tags.text("ContrastBolusAgent").upper() not in ("", "NO", "NONE"),
        phase_seconds=(tags.number("TemporalResolution") or 0) / 1000 or None,
        orientation=tags.numbers("ImageOrientationPatient"),
        pixel_mm=tags.numbers("PixelSpacing"),
        slice_mm=abs(tags.number("SpacingBetweenSlices", "SliceThickness") or 0) or None,
        colour=tags.number("SamplesPerPixel") == 3 or tags.text("PhotometricInterpretation") == "PALETTE COLOR",
        pixels=pixel_format(tags, floating=floating),
    )


def pixel_format(tags: Tags, *, floating: bool) -> PixelFormat:
    kind = "u"
    if floating:
        kind = "f"
    elif tags.number("PixelRepresentation"):
        kind = "i"
    bits = int(tags.number("BitsAllocated") or 0)
    rows, columns = int(tags.number("Rows") or 0), int(tags.number("Columns") or 0)
    return PixelFormat(rows, columns, kind, bits, int(tags.number("BitsStored") or bits))


def slice_of(tags: Tags, series: Series, path: str, frame: int, offset: int | None) -> Slice:
    slope, intercept = _rescale(tags, series)
    gain = None
    if series.vendor == "Philips":
        gain = (slope or 1.0) * (vendors.philips_scale_slope(tags) or 0) or None
    return Slice(
        series=series,
        path=path,
        frame=frame,
        offset=offset,
        uid=tags.text("SOPInstanceUID"),
        position=tags.numbers("ImagePositionPatient"),
        b_value=vendors.b_value(tags, series.vendor, series.sequence_name),
        seconds=_seconds(_clock(tags)),
        trigger_seconds=(tags.number("TriggerTime") or 0) / 1000,
        temporal_position=tags.number("TemporalPositionIndex", "TemporalPositionIdentifier") or 0,
        acquisition=tags.number("AcquisitionNumber") or 0,
        instance=tags.number("InstanceNumber") or 0,
        slope=slope,
        intercept=intercept,
        gain=gain,
    )


def _component(tags: Tags, vendor: str) -> str:
    if tags.text("SOPClassUID") == PARAMETRIC_MAP:
        return _mapped_quantity(tags)
    image_type = tags.words("FrameType")[2:] or tags.words("ImageType")[2:]
    own = {*image_type, vendors.complex_component(tags, vendor)}
    return next((name for name, words in _COMPONENTS.items() if words & own), "")


def _mapped_quantity(tags: Tags) -> str:
    for mapping in tags.items("RealWorldValueMappingSequence"):
        codes = [code.text("CodeValue") for code in mapping.items("QuantityDefinitionSequence", "ConceptCodeSequence")]
        if _ADC_CODE in codes or "ADC" in (*mapping.words("LUTLabel"), *tags.words("ImageType")):
            return "ADC"
    return "map"


def _nominal_field(stated: float | None) -> float | None:
    """Some headers give gauss, or the exact field of a magnet that is sold as 1.5 T or 3 T."""
    if not stated or stated < 0:
        return None
    if stated > 100:
        stated /= 10_000
    nominal = round(2 * stated) / 2
    if abs(stated - nominal) < 0.05 * nominal:
        return nominal
    return round(stated, 2)


def _technique(tags: Tags) -> frozenset[str]:
    words = {*tags.words("ScanningSequence"), tags.text("MRAcquisitionType")}
    fat_suppressed = bool({"FS", "SFS", "WE"} & set(tags.words("ScanOptions")))
    enhanced = {
        "SE": tags.text("EchoPulseSequence") in ("SPIN", "BOTH"),
        "GR": tags.text("EchoPulseSequence") == "GRADIENT",
        "EP": tags.text("EchoPlanarPulseSequence") == "YES",
        "IR": tags.text("InversionRecovery") == "YES",
        "FS": fat_suppressed or "FAT" in tags.text("SpectrallySelectedSuppression"),
    }
    return frozenset(words - {""} | {word for word, present in enhanced.items() if present})


def _rescale(tags: Tags, series: Series) -> tuple[float, float]:
    """A parametric map, and some Philips exports, give their scaling as a real-world value mapping."""
    slope, intercept = tags.exact_numbers("RescaleSlope"), tags.exact_numbers("RescaleIntercept")
    if not slope or series.sop_class == PARAMETRIC_MAP:
        for mapping in tags.items("RealWorldValueMappingSequence"):
            if mapping.exact_numbers("RealWorldValueSlope"):
                slope = mapping.exact_numbers("RealWorldValueSlope")
                intercept = mapping.exact_numbers("RealWorldValueIntercept")
                break
    if not slope and not intercept:
        return 1.0, 0.0
    if len(slope) > 1 or len(intercept) > 1:
        raise ValueError("A slice has one slope and one intercept.")
    return max(slope, default=1.0), max(intercept, default=0.0)


def _clock(tags: Tags) -> str:
    own = tags.text("FrameAcquisitionDateTime")[8:] or tags.text("AcquisitionTime")
    return own or tags.text("AcquisitionDateTime")[8:]


@lru_cache(maxsize=64)
def _seconds(clock: str) -> float | None:
    parts = _CLOCK.match(clock)
    if not parts:
        return None
    return int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3] or 0)
