"""Whether the protocol's bins suit an image, found without computing a feature."""

from collections.abc import Iterator

from rectal_radiomics.cohort.gate.contents import percentile, sample_of, sample_of_image, values_in
from rectal_radiomics.cohort.gate.scope import Block
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.measurement import unfiltered_settings
from rectal_radiomics.features.preflight import grey_levels
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.region import MIN_VOXELS
from rectal_radiomics.features.settings import MAX_LEVELS
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.wording import counted

FEW_LEVELS = 8

_LEEWAY = 2
"""How far the rough count of levels may be from the exact one."""


def judge_grey_levels(scan: Scan, extraction: Extraction, block: Block) -> Iterator[Finding]:
    """Levels are counted exactly only where a rough count, from the voxels as they are, comes near a limit."""
    region, sequence = block.region, block.sequence
    image = scan.image(sequence, extraction.phase_times)
    settings = unfiltered_settings(extraction.sets_for(sequence)[0])
    everywhere = sample_of_image(image)
    spans = [everywhere]
    if region == "tumour":
        values = values_in(image, scan.mask(region, sequence, extraction.phase_times))
        if 0 < values.size < MIN_VOXELS:
            cause = f"The tumour is too small on {sequence} for texture; its volume is kept."
            yield Finding("small", "note", cause, region=region, sequence=sequence)
        if values.size < MIN_VOXELS:
            return
        spans.append(sample_of(values))
    width = settings.binWidth
    if settings.normalize and everywhere.size:
        width *= (float(everywhere.std()) or 1.0) / settings.normalizeScale
    rough = [(percentile(span, 100) - percentile(span, 0)) / width for span in spans]
    if settings.binCount or all(FEW_LEVELS * _LEEWAY <= count <= MAX_LEVELS / _LEEWAY for count in rough):
        return
    try:
        levels = grey_levels(scan, extraction, region, sequence)
    except InputError as error:
        yield Finding("grey levels", "error", error.cause, error.remedy, region=region, sequence=sequence)
        return
    if 0 < levels < FEW_LEVELS:
        cause = f"The {region} spans only {counted(levels, 'grey level')} on {sequence}"
        yield Finding("grey levels", "warning", cause, "check the bin width.", region=region, sequence=sequence)
