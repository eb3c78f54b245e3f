"""What can be told about an extraction without computing any feature."""

from rectal_radiomics.features.extraction import refusing_for, region_mask
from rectal_radiomics.features.measurement import unfiltered_settings, why_collapsed
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.features.region import TooSmall, find_region
from rectal_radiomics.features.texture.discretisation import level_count
from rectal_radiomics.imaging.scan import Scan


def grey_levels(scan: Scan, extraction: Extraction, region: str, sequence: str) -> int:
    """How many levels the unfiltered region spans; 0 where it is too small. Refuses what extraction would refuse."""
    source = Source(scan.image(sequence, extraction.phase_times), extraction.axes == "patient")
    mask = region_mask(scan, extraction, region, sequence)
    feature_set = extraction.sets_for(sequence)[0]
    # Shading takes the longest to correct, and changes the count by little.
    settings = feature_set.setting.model_copy(update={"biasCorrection": None})
    with refusing_for(f"the {region} on {sequence}"):
        try:
            found = find_region(source, source.region(mask, settings), settings)
        except TooSmall:
            return 0
        why_collapsed(found, feature_set)
        return level_count(found.values, unfiltered_settings(feature_set))
