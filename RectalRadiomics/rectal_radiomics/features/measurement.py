"""One feature set on one region of one image: a value or a reason for every name."""

from collections import defaultdict
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.engines.builtin import shape_values
from rectal_radiomics.features.engines.choice import engine_for
from rectal_radiomics.features.feature_set import FeatureSet
from rectal_radiomics.features.filters.images import why_not_filtered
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

    for request in requests:  # in the protocol's order
        outcomes |= dict.fromkeys(request.names, "")
    possible, reasons = computable(region, requests, why_collapsed(region, feature_set))
    outcomes |= reasons
    work = defaultdict(list)
    for request in possible:
        work[engine_for(request, engine)].append(request)
    for module, own in work.items():
        for name, value in module.compute(region, own).items():
            if isfinite(value):
                outcomes[name] = value
            else:
                outcomes[name] = "the region is too thin or too even for this feature"
    return outcomes


def computable(region: Region, requests: list[Request], collapsed: str | None) -> tuple[list[Request], dict[str, str]]:
    """The requests that the region can bear, and by name why the other features are left out."""
    possible = []
    reasons: dict[str, str] = {}
    for request in requests:
        obstacle = _obstacle(region, request)
        if request.feature_class.kind == "texture":
            obstacle = obstacle or collapsed
        if obstacle:
            reasons |= dict.fromkeys(request.names, obstacle)
            continue
        if collapsed:
            reasons |= dict.fromkeys(request.only(request.feature_class.needs_levels).names, collapsed)
            request = request.only(set(request.features) - request.feature_class.needs_levels)
        if request.features:
            possible.append(request)
    return possible, reasons


def unfiltered_settings(feature_set: FeatureSet) -> Settings:
    """Those of the original image; without it, those of the filter with the finest bins."""
    each = {kind: feature_set.setting.model_copy(update=own) for kind, own in feature_set.image_types.items()}
    if "Original" in each:
        return each["Original"]
    for settings in each.values():
        if settings.binCount:
            return settings
    return min(each.values(), key=lambda settings: settings.binWidth)


def why_collapsed(region: Region, feature_set: FeatureSet) -> str | None:
    """Judged on the unfiltered image and the whole set, so that asking for fewer features changes no value."""
    if region.gaps:
        return None
    return region.why_collapsed(unfiltered_settings(feature_set), refuse=feature_set.has_texture)


def _obstacle(region: Region, request: Request) -> str | None:
    if request.feature_class.kind == "shape":
        return _why_not_flat(region.outline, request)
    if region.gaps:
        return f"the image holds no number in {region.gaps} of the region's voxels"
    return why_not_filtered(region.sampled, request.image)


def _why_not_flat(mask: NDArray[np.bool_], request: Request) -> str | None:
    slices = mask.shape[request.settings.force2Ddimension]
    if request.feature_class.planar and slices > 1:
        return f"{request.family} needs one slice, and the region spans {slices}"
    return None


def _extents(small: TooSmall, request: Request) -> dict[str, float]:
    """Volume and size stay, however little is left: these are the patients who responded best."""
    request = request.only(request.feature_class.extents)
    if not request.features or _why_not_flat(small.mask, request):
        return {}
    if not small.mask.size:
        return dict.fromkeys(request.names, 0.0)
    return shape_values(small.mask, small.spacing, request)
