"""Whether the protocol's bins suit an image, found without computing a feature."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.cohort.gate.contents import percentile, sample_of, values_in
from rectal_radiomics.cohort.gate.scope import Block
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.extraction import region_mask
from rectal_radiomics.features.measurement import unfiltered_settings
from rectal_radiomics.features.preflight import grey_levels
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.region import MIN_VOXELS
from rectal_radiomics.features.settings import MAX_LEVELS, Settings
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.wording import counted

FEW_LEVELS = 8

_LEEWAY = 2
"""How far the rough count of levels may be from the exact one."""


def judge_grey_levels(scan: Scan, extraction: Extraction, block: Block) -> Iterator[Finding]:
    region, sequence = block.region, block.sequence
    image = scan.image(sequence, extraction.phase_times)
    values = values_in(image, region_mask(scan, extraction, region, sequence))
    if 0 < values.size < MIN_VOXELS:
        cause = f"The {region} is too small on {sequence} for texture; its volume is kept."
        yield Finding("small", "note", cause, region=region, sequence=sequence)
    if values.size < MIN_VOXELS:
        return
    rough = _rough_levels(image, values, unfiltered_settings(extraction.sets_for(sequence)[0]))
    if FEW_LEVELS * _LEEWAY <= rough <= MAX_LEVELS / _LEEWAY:
        return
    try:
        levels = grey_levels(scan, extraction, region, sequence)
    except InputError as error:
        yield Finding("grey levels", "error", error.cause, error.remedy, region=region, sequence=sequence)
        return
    if 0 < levels < FEW_LEVELS:
        cause = f"The {region} spans only {counted(levels, 'grey level')} on {sequence}"
        yield Finding("grey levels", "warning", cause, "check the bin width.", region=region, sequence=sequence)


def _rough_levels(image: Volume, values: np.ndarray, settings: Settings) -> float:
    """From the voxels as they are. Only a count that is near a limit is worth resampling the region for."""
    if settings.binCount:
        return FEW_LEVELS * _LEEWAY
    ordered = sample_of(values)
    span = percentile(ordered, 100) - percentile(ordered, 0)
    if settings.normalize:
        spread = float(sample_of(image.array).std()) or 1.0
        span *= settings.normalizeScale / spread
    return span / settings.binWidth
