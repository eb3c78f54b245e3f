"""Contours as a DICOM SEG on the series that they were drawn on."""

import hashlib
from collections.abc import Mapping
from typing import Any

import highdicom as hd
import numpy as np
from numpy.typing import NDArray

from rectal_radiomics import __version__
from rectal_radiomics.dicom_export import identifiers
from rectal_radiomics.dicom_export.identifiers import SOFTWARE, uid_of
from rectal_radiomics.dicom_export.sources import SourceSeries
from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import carry_mask, covered_share
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGION_COLOURS

_SERIES_NUMBER = 9000


def segmentation(masks: Mapping[str, Volume], source: SourceSeries) -> hd.seg.Segmentation:
    """A binary SEG with a segment for each region, in the order given. Segments may overlap, or be empty."""
    for region, mask in masks.items():
        if covered_share(mask, source.grid) < 1:
            cause = f"Part of the {region} lies outside the series that it would refer to"
            raise InputError(cause, "trim the contour to that image.", kind="misaligned")
    pixels = np.stack([carry_mask(mask, source.grid).array for mask in masks.values()], axis=-1)
    content = (source.slices[0].uid, list(masks), hashlib.sha256(np.packbits(pixels).data).hexdigest(), __version__)
    pixels, placing = _placed(pixels, source)
    across, down, along = source.grid.spacing.tolist()
    seg = hd.seg.Segmentation(
        source_images=source.headers,
        pixel_array=pixels,
        segmentation_type="BINARY",
        segment_descriptions=[_description(n, region, content) for n, region in enumerate(masks, start=1)],
        series_instance_uid=uid_of("series", content),
        series_number=_SERIES_NUMBER + source.slices[0].series.number % 900,
        sop_instance_uid=uid_of("segmentation", content),
        instance_number=1,
        manufacturer=SOFTWARE,
        manufacturer_model_name=SOFTWARE,
        software_versions=__version__,
        device_serial_number="0",
        content_label="CONTOURS",
        series_description=f"{SOFTWARE} contours",
        pixel_measures=hd.PixelMeasuresSequence((down, along), across, across),
        **placing,
    )
    seg.setdefault("ContentCreatorName", "")
    identifiers.finish(seg)
    return seg


def _placed(pixels: NDArray[np.bool_], source: SourceSeries) -> tuple[NDArray[np.bool_], dict[str, Any]]:
    """highdicom takes one plane for each source frame, in their order, unless it is told where the planes lie."""
    frames = sum(int(header.get("NumberOfFrames", 1)) for header in source.headers)
    if frames > len(source.slices):  # an enhanced file that holds other phases or b-values too
        positions = [hd.PlanePositionSequence("PATIENT", image.position) for image in source.slices]
        return pixels, {"plane_positions": positions}
    return pixels[np.argsort([image.frame for image in source.slices], kind="stable")], {}


def _description(number: int, region: str, content: object) -> hd.seg.SegmentDescription:
    category = identifiers.ANATOMICAL_STRUCTURE
    site = None
    if region == "tumour":
        category, site = identifiers.ABNORMAL_STRUCTURE, [identifiers.RECTUM]
    red, green, blue = (round(255 * share) for share in REGION_COLOURS[region])
    return hd.seg.SegmentDescription(
        segment_number=number,
        segment_label=region.capitalize(),
        segmented_property_category=category,
        segmented_property_type=identifiers.REGION_TYPES[region],
        algorithm_type="MANUAL",
        tracking_uid=uid_of(region, content),
        tracking_id=region.capitalize(),
        anatomic_regions=site,
        display_color=hd.color.CIELabColor.from_rgb(red, green, blue),
    )
