"""What the header of one DICOM image says, whichever vendor wrote it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rectal_radiomics.imaging.dicom.tags import Tags

SERIES_KEYWORDS = (
    "ImageType", "FrameType", "ComplexImageComponent", "AcquisitionContrast", "StudyDate",
    "Modality", "Manufacturer", "SeriesDescription", "ProtocolName", "PatientName", "PatientID", "PatientBirthDate",
    "ContrastBolusAgent", "ScanningSequence", "ScanOptions", "MRAcquisitionType", "SequenceName", "PulseSequenceName",
    "EchoPulseSequence", "EchoPlanarPulseSequence", "InversionRecovery", "SpectrallySelectedSuppression",
    "SliceThickness", "SpacingBetweenSlices", "RepetitionTime", "EchoTime", "EffectiveEchoTime", "EchoNumbers",
    "FlipAngle", "StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber",
    "FrameOfReferenceUID", "ImageOrientationPatient", "TemporalResolution", "SamplesPerPixel", "Rows", "Columns",
    "PhotometricInterpretation", "PixelSpacing", "BitsAllocated", "BitsStored", "PixelRepresentation",
    "SiemensCreator", "GECreator", "PhilipsCreator",
)  # fmt: skip
"""All that ``series_of`` reads."""

SLICE_KEYWORDS = (
    "SOPInstanceUID", "ImagePositionPatient", "InstanceNumber", "AcquisitionNumber", "TemporalPositionIndex",
    "TemporalPositionIdentifier", "AcquisitionTime", "AcquisitionDateTime", "FrameAcquisitionDateTime", "TriggerTime",
    "RescaleSlope", "RescaleIntercept", "RealWorldValueMappingSequence", "RealWorldValueSlope",
    "RealWorldValueIntercept", "PhilipsScaleSlope", "DiffusionBValue", "SiemensBValue", "GEBValue", "PhilipsBValue",
)  # fmt: skip
"""All that ``slice_of`` reads."""

_COMPONENTS = {
    "exponential ADC": {"EADC", "EXP"},
    "ADC": {"ADC"},
    "anisotropy": {"FA"},
    "phase": {"P", "PHASE", "PHASE MAP", "IMAGINARY"},
    "water": {"W", "WATER"},
    "fat": {"F", "FAT"},
    "in-phase": {"IP", "IN_PHASE"},
    "opposed-phase": {"OP", "OUT_PHASE", "OPP_PHASE", "OUT_OF_PHASE"},
}


class Person(NamedTuple):
    """Held only to tell patients apart, and to keep the name and birth date out of what is written."""

    id: str
    name: str
    birth_date: str


@dataclass(frozen=True, slots=True)
class Series:
    """What the slices of one acquisition share."""

    person: Person
    study_uid: str
    study_date: str
    frame_uid: str
    uid: str
    number: int
    modality: str
    vendor: str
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
    rows: int
    columns: int
    colour: bool
    stored_type: str
    bits_stored: int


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
    counters: tuple[float, ...]
    """Series, temporal position, acquisition, instance and frame numbers, which order what times do not."""
    slope: float
    intercept: float
    gain: float | None
    """Philips scales each series for display; equal signals have equal values divided by this."""


def series_of(tags: Tags) -> Series:
    types = {
        word for key in ("ImageType", "FrameType") if (text := tags.text(key)) for word in text.upper().split("\\")
    }
    own = set((tags.text("FrameType") or tags.text("ImageType")).upper().split("\\")[2:])
    own.add(tags.text("ComplexImageComponent"))
    makers = " ".join(tags.text(key) for key in ("Manufacturer", "SiemensCreator", "GECreator", "PhilipsCreator"))
    vendor = re.search(r"SIEMENS|PHILIPS|\bGE(?=MS|\b)", makers.upper())
    bits = int(tags.number("BitsAllocated") or 0)
    return Series(
        person=Person(tags.text("PatientID"), tags.text("PatientName"), tags.text("PatientBirthDate")),
        study_uid=tags.text("StudyInstanceUID"),
        study_date=tags.text("StudyDate"),
        frame_uid=tags.text("FrameOfReferenceUID"),
        uid=tags.text("SeriesInstanceUID"),
        number=int(tags.number("SeriesNumber") or 0),
        modality=tags.text("Modality"),
        vendor=vendor[0] if vendor else "",
        description=tags.text("SeriesDescription") or tags.text("ProtocolName"),
        image_type=frozenset({*types, tags.text("AcquisitionContrast")} - {""}),
        component=next((name for name, words in _COMPONENTS.items() if words & own), ""),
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
        rows=int(tags.number("Rows") or 0),
        columns=int(tags.number("Columns") or 0),
        colour=tags.number("SamplesPerPixel") == 3 or tags.text("PhotometricInterpretation") == "PALETTE COLOR",
        stored_type=f"<{'i' if tags.number('PixelRepresentation') else 'u'}{bits // 8}",
        bits_stored=int(tags.number("BitsStored") or bits),
    )


def slice_of(tags: Tags, series: Series, path: str, frame: int, offset: int | None) -> Slice:
    slope, intercept = _rescale(tags)
    scale = tags.number("PhilipsScaleSlope") if series.vendor == "PHILIPS" else None
    temporal = tags.number("TemporalPositionIndex", "TemporalPositionIdentifier") or 0
    clock = tags.text("FrameAcquisitionDateTime")[8:] or tags.text("AcquisitionTime")
    return Slice(
        series,
        path,
        frame,
        offset,
        tags.text("SOPInstanceUID"),
        tags.numbers("ImagePositionPatient"),
        _b_value(tags, series),
        _seconds(clock or tags.text("AcquisitionDateTime")[8:]),
        (tags.number("TriggerTime") or 0) / 1000,
        (series.number, temporal, tags.number("AcquisitionNumber") or 0, tags.number("InstanceNumber") or 0, frame),
        slope,
        intercept,
        slope * scale if scale else None,
    )


def _technique(tags: Tags) -> frozenset[str]:
    words = {*tags.text("ScanningSequence").split("\\"), tags.text("MRAcquisitionType")}
    enhanced = {
        "SE": tags.text("EchoPulseSequence") in ("SPIN", "BOTH"),
        "GR": tags.text("EchoPulseSequence") == "GRADIENT",
        "EP": tags.text("EchoPlanarPulseSequence") == "YES",
        "IR": tags.text("InversionRecovery") == "YES",
        "FS": "FAT" in tags.text("SpectrallySelectedSuppression")
        or bool({"FS", "SFS", "WE"} & set(tags.text("ScanOptions").split("\\"))),
    }
    return frozenset(words - {""} | {word for word, present in enhanced.items() if present})


def _rescale(tags: Tags) -> tuple[float, float]:
    slope = tags.number("RescaleSlope")
    if slope is None:  # some Philips exports give the scaling only as a real-world value mapping
        for mapping in (*tags.items("RealWorldValueMappingSequence"), tags):
            if slope := mapping.number("RealWorldValueSlope"):
                return slope, mapping.number("RealWorldValueIntercept") or 0.0
    return slope or 1.0, tags.number("RescaleIntercept") or 0.0


def _b_value(tags: Tags, series: Series) -> float | None:
    private = {"SIEMENS": ("SiemensBValue",), "GE": ("GEBValue",), "PHILIPS": ("PhilipsBValue",)}
    b_value = tags.number("DiffusionBValue", *private.get(series.vendor, ()))
    if b_value is not None:
        return float(round(b_value % 1e9))  # GE adds multiples of 10^9
    named = re.fullmatch(r"\W?(?:ep|re)_b(\d+)(?:t|#\d+|[a-z])?", series.sequence_name)  # survives anonymisation
    return float(named[1]) if named else None


def _seconds(clock: str) -> float | None:
    parts = re.match(r"(\d\d):?(\d\d):?(\d\d(?:\.\d+)?)?", clock)
    return int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3] or 0) if parts else None
