"""Which image types and angles exist."""

ANGLES = {"angle0": (0, 1), "angle45": (1, -1), "angle90": (1, 0), "angle135": (1, 1)}
"""Steps in (row, column). Angles turn anticlockwise from the horizontal on a slice shown with its first row on top."""

PYRADIOMICS_IMAGE_TYPES = (
    "Original",
    "Wavelet",
    "LoG",
    "Square",
    "SquareRoot",
    "Logarithm",
    "Exponential",
    "Gradient",
    "LBP2D",
    "LBP3D",
)
ADDED_IMAGE_TYPES = ("LoG2D", "ModdicomLoG")
IMAGE_TYPES = (*PYRADIOMICS_IMAGE_TYPES, *ADDED_IMAGE_TYPES)

SIGMA_NAMES = {"LoG": "log-sigma-{}-mm-3D", "LoG2D": "log-sigma-{}-mm-2D", "ModdicomLoG": "moddicom-sigma-{}-mm-2D"}
