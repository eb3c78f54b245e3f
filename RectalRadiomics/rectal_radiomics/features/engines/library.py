"""The pyradiomics library as an engine."""

import importlib
import logging
from collections import defaultdict
from typing import Any

import numpy as np

from rectal_radiomics.features.catalogue import ADDED_IMAGE_TYPES
from rectal_radiomics.features.plan import Request
from rectal_radiomics.features.region import Region
from rectal_radiomics.features.registry import PYRADIOMICS_CLASSES
from rectal_radiomics.features.settings import Settings
from rectal_radiomics.features.texture.discretisation import level_count
from rectal_radiomics.imaging.volume import Volume

INSTALLATION = (
    "install the SlicerRadiomics extension in Slicer, or on Python 3.11 run "
    "'pip install numpy setuptools wheel' and then 'pip install --no-build-isolation pyradiomics==3.0.1'"
)

_ADDED_SETTINGS = ("step", "perAngle", "perSlice", "erosion")

_APPLIED_BEFORE = {
    "biasCorrection",
    "commonResolution",
    "largestSlice",
    "cropMargin",
    "removeOutliers",
    "minimumROISize",
    "minimumROIDimensions",
}
"""With normalisation, what is done the same way for both engines."""


def is_installed(kind: str = "Original") -> bool:
    """Found by import, as SlicerRadiomics' build has another version. It skips LBP3D silently without its extras."""
    try:
        importlib.import_module("radiomics")
        if kind == "LBP3D":
            importlib.import_module("trimesh")
            return hasattr(importlib.import_module("scipy.special"), "sph_harm")
    except ImportError:
        return False
    return True


def lacks(request: Request) -> str | None:
    """The name of what pyradiomics cannot do for a request."""
    if request.image.kind in ADDED_IMAGE_TYPES:
        return f"the image type '{request.image.kind}'"
    for key in _ADDED_SETTINGS:
        if getattr(request.settings, key) != Settings.model_fields[key].default:
            return f"the setting '{key}'"
    if request.family not in PYRADIOMICS_CLASSES:
        return f"the feature class '{request.family}'"
    for feature in request.features:
        if feature in request.feature_class.added:
            return f"the {request.family} feature '{feature}'"
    return None


def compute(region: Region, requests: list[Request]) -> dict[str, float]:
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    given = region.given
    image, mask = (Volume(array, given.grid).to_sitk() for array in (given.intensities(), given.mask))
    runs = defaultdict(list)
    for settings in {request.settings for request in requests if request.feature_class.kind != "shape"}:
        level_count(region.values, settings)  # the library would allocate whatever it takes
    for request in requests:  # a variant is a run of its own, because the library would give it the same names
        runs[request.label.partition("-")[2]].append(request)
    values = {}
    for run in runs.values():
        extractor = RadiomicsFeatureExtractor()
        extractor.settings = _settings(run[0].settings) | {"additionalInfo": False}  # shape comes first
        extractor.enabledImagetypes, extractor.enabledFeatures = {}, {}
        for request in run:
            if request.feature_class.kind != "shape":
                extractor.enabledImagetypes[request.image.kind] = _settings(request.settings)
            listed = extractor.enabledFeatures.get(request.family, ())
            extractor.enabledFeatures[request.family] = list({*listed, *request.features})
        with np.errstate(all="ignore"):
            result = extractor.execute(image, mask)
        for request in run:
            for name, feature in zip(request.names, request.features, strict=True):
                values[name] = float(result.get(f"{request.image.name}_{request.family}_{feature}", np.nan))
    return values


def _settings(settings: Settings) -> dict[str, Any]:
    left_out = _APPLIED_BEFORE | set(_ADDED_SETTINGS)
    own = {key: value for key, value in settings if key not in left_out and not key.startswith("normalize")}
    return own | {"minimumROIDimensions": 1}
