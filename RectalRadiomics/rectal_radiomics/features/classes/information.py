"""Entropy, which most feature classes need."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def entropy(probabilities: Floats) -> Floats:
    """In bits, of each distribution along the first axis."""
    flat = probabilities.reshape(len(probabilities), -1)
    logarithms = np.maximum(flat, np.finfo(float).tiny)
    return 0.0 - np.asarray(np.vecdot(flat, np.log2(logarithms, out=logarithms)))
