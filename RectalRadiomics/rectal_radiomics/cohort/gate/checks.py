"""What would go wrong in extracting one patient, found without extracting."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import blocks
from rectal_radiomics.features.preflight import grey_levels
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.findings import Finding, Severity
from rectal_radiomics.imaging.grids import bounding_box, canonical, crop, slice_axis
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.registration import motion_size, rigid_motion
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.wording import counted

FEW_LEVELS = 8
MOVED_MM = 5.0
TUMOUR_ADC = (400, 2500)


@dataclass
class Inspection:
    """One visit's findings, and what comparing it with other visits needs."""

    patient: str
    visit: str
    findings: list[Finding] = field(default_factory=list)
    images: dict[str, str] = field(default_factory=dict)
    """A digest of the voxels for each sequence that could be read."""
    contours: dict[str, str] = field(default_factory=dict)
    given: set[str] = field(default_factory=set)
    """The sequences and regions that the table names, readable or not."""
    volumes_ml: dict[str, float] = field(default_factory=dict)
    blocks: int = 0

    def add(self, level: Severity, kind: str, message: str) -> None:
        if message not in (finding.message for finding in self.findings):
            self.findings.append(Finding(kind, level, message, patient=self.patient, visit=self.visit))

    @contextmanager
    def reporting(self, level: Severity, kind: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(level, kind, str(error))


def shown_sequences(scan: Scan) -> dict[str, str]:
    """One sequence for each acquisition, by its column's name; for DCE the last phase."""
    shown = {name: name for name in ("t2w", "image", "t1w", "adc", "dwi") if scan.has_image(name)}
    phases = list(takewhile(scan.has_image, (f"dce{n}" for n in range(1, 1000))))
    phases = phases or sorted(name for name in scan.files.images if family(name) == "dce" and name != "dce")
    return shown | ({"dce": phases[-1]} if phases else {})


def inspect_visit(patient: str, visit: str, scan: Scan, extraction: Extraction) -> Inspection:
    result = Inspection(patient, visit)
    used: list[list[str]] = []
    regions: list[str] = []
    with result.reporting("error", "unreadable"):
        regions = list(filter(scan.has_region, REGIONS))
        used = [block.split("_")[1:] for block in blocks(extraction, {visit: scan})]
    shown = shown_sequences(scan)
    result.given = {*shown, *(regions if not result.findings else REGIONS)}
    result.blocks = len(used) + len(result.findings)
    for region, sequence in used:
        _check_block(scan, extraction, region, sequence, result)
    for region in regions:
        _check_contour(region, scan.region(region), result)
    for name, sequence in shown.items():
        with result.reporting("warning", "unreadable"):
            result.images[name] = _digest(scan.image(sequence))
            _check_position(scan, name, sequence, regions, result)
    if "dce" in scan.files.images and "dce" not in shown:
        result.add("warning", "missing", "The dce image has one phase; put a lone enhanced image in the column dce2.")
    if "adc" in result.images and result.volumes_ml.get("tumour"):
        _check_adc(scan, result)
    for note in scan.notes:
        result.add("note", "information", note)
    return result


def _check_block(scan: Scan, extraction: Extraction, region: str, sequence: str, result: Inspection) -> None:
    kind = "unreadable"
    try:
        scan.image(sequence, extraction.phase_times)
        kind = "misaligned"
        mask = scan.mask(region, sequence, extraction.phase_times)
        kind = "grey levels"
        levels = grey_levels(scan, extraction, region, sequence)
    except InputError as error:
        result.add("error", kind, str(error))
        return
    if not levels and mask.array.any():
        result.add("note", "small", f"The {region} is too small on {sequence} for texture; its volume is kept.")
    elif 0 < levels < FEW_LEVELS:
        message = f"The {region} spans only {counted(levels, 'grey level')} on {sequence}; check the bin width."
        result.add("warning", "grey levels", message)


def _check_contour(region: str, mask: Volume, result: Inspection) -> None:
    result.volumes_ml[region] = volume_ml(mask)
    box = bounding_box(mask.array)
    if box is None and region == "tumour" and result.visit != "pre":
        result.add("note", "empty", "The tumour is empty, and is taken as a complete response.")
    elif box is None:
        result.add("error", "empty", f"The {region} contour is empty; draw it, or check the label that names it.")
    else:
        drawn = crop(mask, box)
        if np.count_nonzero(drawn.array) > 100:  # tiny contours are alike by chance
            result.contours[region] = _digest(drawn)
        skipped = int((~np.moveaxis(drawn.array, slice_axis(mask.grid), 0).any(axis=(1, 2))).sum())
        if skipped:
            message = f"The {region} skips {counted(skipped, 'slice')}; fill them in, or remove any stray marks."
            result.add("warning", "gaps", message)


def _check_position(scan: Scan, name: str, sequence: str, regions: list[str], result: Inspection) -> None:
    for region in regions:
        with result.reporting("warning", "misaligned"):
            scan.mask(region, sequence)
    # DWI moves with its ADC map, which shows more anatomy. An image with contours of its own need not match T2w.
    settled = {*map(family, scan.files.align), *(family(key.partition("_")[2]) for key in scan.files.regions)}
    if name in ("t1w", "adc", "dce") and name not in settled and "t2w" in result.images:
        with suppress(InputError):  # no answer is no evidence of motion
            fixed, moving = scan.image("t2w"), scan.image(sequence)
            shift = motion_size(rigid_motion(moving, fixed, name, rough=True), fixed.grid)[0]
            if (
                shift > MOVED_MM - 1
                and (shift := motion_size(rigid_motion(moving, fixed, name), fixed.grid)[0]) > MOVED_MM
            ):
                message = (
                    f"{name} seems {shift:.0f} mm off T2w; look at its picture, and add {name} to the column align."
                )
                result.add("warning", "misaligned", message)


def _check_adc(scan: Scan, result: Inspection) -> None:
    with suppress(InputError):  # already reported
        values = scan.image("adc").array[scan.mask("tumour", "adc").array]
        values = values[np.isfinite(values)]
        if values.size and not TUMOUR_ADC[0] <= (median := np.median(values)) <= TUMOUR_ADC[1]:
            message = f"The tumour's median ADC is {median:.0f}e-6 mm2/s; check that this is the ADC map, and aligned."
            result.add("warning", "implausible", message)


def _digest(volume: Volume) -> str:
    """The same for a copy in another format, number type or axis order."""
    return hashlib.sha256(canonical(volume).array.astype(np.float32).data).hexdigest()
