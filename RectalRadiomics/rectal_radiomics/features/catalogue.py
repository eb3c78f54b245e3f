"""Which features and image types exist, and which engine has them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rectal_radiomics.features.definitions import cooccurrence, firstorder, shape, sizes, tones

Formulas = Mapping[str, Callable[[Any], Any]]


@dataclass(frozen=True)
class Family:
    """A feature class."""

    default: Formulas
    """What pyradiomics computes when the class is listed without features."""
    on_request: Formulas = field(default_factory=dict)
    added: Formulas = field(default_factory=dict)
    """What pyradiomics lacks."""

    @property
    def formulas(self) -> Formulas:
        return {**self.default, **self.on_request, **self.added}


FAMILIES = {
    "shape": Family(dict(sorted(shape.DEFAULT_3D.items())), shape.ON_REQUEST_3D, shape.ADDED_3D),
    "shape2D": Family(dict(sorted(shape.DEFAULT_2D.items())), shape.ON_REQUEST_2D),
    "firstorder": Family(firstorder.DEFAULT, firstorder.ON_REQUEST, firstorder.ADDED),
    "glcm": Family(cooccurrence.DEFAULT, added=cooccurrence.ADDED),
    "glrlm": Family(sizes.RUNS),
    "glszm": Family(sizes.ZONES),
    "gldm": Family(sizes.DEPENDENCE),
    "ngtdm": Family(tones.DEFAULT),
}
SHAPES = ("shape", "shape2D")
TEXTURES = ("glcm", "glrlm", "glszm", "gldm", "ngtdm")
DIRECTIONAL = ("glcm", "glrlm")

ANGLES = {"angle0": (0, 1), "angle45": (1, -1), "angle90": (1, 0), "angle135": (1, 1)}
"""Steps in (row, column). Angles turn anticlockwise from the horizontal on a slice shown with its first row on top."""

SHARED_IMAGE_TYPES = ("Original", "Wavelet", "LoG")
ADDED_IMAGE_TYPES = ("LoG2D", "ModdicomLoG")
PYRADIOMICS_IMAGE_TYPES = ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient", "LBP2D", "LBP3D")
IMAGE_TYPES = (*SHARED_IMAGE_TYPES, *ADDED_IMAGE_TYPES, *PYRADIOMICS_IMAGE_TYPES)

SIGMA_NAMES = {"LoG": "log-sigma-{}-mm-3D", "LoG2D": "log-sigma-{}-mm-2D", "ModdicomLoG": "moddicom-sigma-{}-mm-2D"}
