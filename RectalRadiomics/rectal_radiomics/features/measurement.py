"""One feature set on one region of one image: a value or a reason for every name."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.catalogue import SHAPES, TEXTURES
from rectal_radiomics.features.definitions.firstorder import BINNED
from rectal_radiomics.features.definitions.shape import EXTENTS
from rectal_radiomics.features.engines.builtin import shape_values
from rectal_radiomics.features.engines.choice import engine_for
from rectal_radiomics.features.feature_set import FeatureSet
from rectal_radiomics.features.filters import why_not_filtered
from rectal_radiomics.features.plan import Request
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.region import Region, TooSmall, find_region
from rectal_radiomics.features.settings import Settings

Outcome = float | str
"""A value, or why there is none."""


def measure(
    source: Source, mask: NDArray[np.bool_], feature_set: FeatureSet, requests: list[Request], engine: str
) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    try:
        region = find_region(source, mask, feature_set.setting)
    except TooSmall as small:
        for request in requests:
            outcomes |= dict.fromkeys(request.names, str(small)) | _extents(small, request)
        return outcomes

    collapsed = why_collapsed(region, feature_set)
    work = defaultdict(list)
    for request in requests:
        reason = _obstacle(region, request) or (collapsed if request.family in TEXTURES else None)
        outcomes |= dict.fromkeys(request.names, reason or collapsed or "")
        if collapsed and request.family == "firstorder":
            request = replace(request, features=tuple(f for f in request.features if f not in BINNED))
        if not reason and request.features:
            work[engine_for(request, engine)].append(request)
    for module, own in work.items():
        for name, value in module.compute(region, own).items():
            outcomes[name] = value if np.isfinite(value) else "the region is too thin or too even for this feature"
    return outcomes


def unfiltered_settings(feature_set: FeatureSet) -> Settings:
    """Those of the original image; without it, those of the filter with the finest bins."""
    each = {kind: feature_set.setting.model_copy(update=own) for kind, own in feature_set.image_types.items()}
    return each.get("Original") or min(
        each.values(), key=lambda settings: 0 if settings.binCount else settings.binWidth
    )


def why_collapsed(region: Region, feature_set: FeatureSet) -> str | None:
    """Judged on the unfiltered image and the whole set, so that asking for fewer features changes no value."""
    listed = [feature_set.classes, *(variant.featureClass for variant in feature_set.variants.values())]
    textured = any(family in TEXTURES for classes in listed for family in classes)
    return None if region.gaps else region.why_collapsed(unfiltered_settings(feature_set), refuse=textured)


def _obstacle(region: Region, request: Request) -> str | None:
    if request.family in SHAPES:
        return _why_not_flat(region.outline, request)
    if region.gaps:
        return f"the image holds no number in {region.gaps} of the region's voxels"
    return why_not_filtered(region.sampled, request.image)


def _why_not_flat(mask: NDArray[np.bool_], request: Request) -> str | None:
    slices = mask.shape[request.settings.force2Ddimension]
    return (
        f"shape2D needs one slice, and the region spans {slices}"
        if request.family == "shape2D" and slices > 1
        else None
    )


def _extents(small: TooSmall, request: Request) -> dict[str, float]:
    """Volume and size stay, however little is left: these are the patients who responded best."""
    if request.family not in SHAPES or _why_not_flat(small.mask, request):
        return {}
    request = replace(request, features=tuple(feature for feature in request.features if feature in EXTENTS))
    return shape_values(small.mask, small.spacing, request) if small.mask.size else dict.fromkeys(request.names, 0.0)
