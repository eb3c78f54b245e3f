"""The length of an offset under a ``weightingNorm``, by which directions are weighed when their matrices merge."""

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.features.texture.lattice import Offset

_ORDERS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}


def run_weights(offsets: list[Offset], spacing: NDArray[np.float64], norm: str) -> NDArray[np.float64]:
    """A run counts as much as its step is long."""
    if norm == "no_weighting":
        return np.ones(len(offsets))
    return np.asarray(np.linalg.norm(np.multiply(offsets, spacing), _ORDERS[norm], axis=1))


def pair_weights(offsets: list[Offset], spacing: NDArray[np.float64], norm: str) -> NDArray[np.float64]:
    """A pair counts less the further its voxels are apart."""
    if norm == "no_weighting":
        return np.ones(len(offsets))
    return np.exp(-(run_weights(offsets, spacing, norm) ** 2))
