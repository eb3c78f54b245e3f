"""Intensities to grey levels, with pyradiomics' bin edges."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.settings import MAX_LEVELS, LocalSettings


def level_count(values: NDArray[Any], settings: LocalSettings) -> int:
    """How many grey levels the values span; refused when there are too many."""
    if settings.binCount:
        return settings.binCount
    low, high = float(values.min()), float(values.max())
    count = int(high // settings.binWidth - low // settings.binWidth) + 1
    if count > MAX_LEVELS:
        raise InputError(
            f"Intensities from {low:.6g} to {high:.6g} at a binWidth of {settings.binWidth:g} give {count} grey "
            f"levels, above the limit of {MAX_LEVELS}",
            "use a wider binWidth or a binCount, for about 16 to 128 levels.",
        )
    return count


def discretise(values: NDArray[Any], settings: LocalSettings) -> NDArray[np.intp]:
    """Levels from 1. A value on an edge belongs to the bin above it."""
    extremes = np.array([values.min(), values.max()])
    level_count(extremes, settings)
    edges: NDArray[Any]
    if settings.binCount:
        edges = np.histogram_bin_edges(extremes, settings.binCount).astype(float)
        start, width = edges[0], (edges[-1] - edges[0]) / settings.binCount
        edges[-1] = np.inf
    else:
        low, high = extremes.astype(float)
        start, width = low - low % settings.binWidth, settings.binWidth
        edges = np.arange(start, high + 2 * width, width)
        edges[0] = -np.inf
    # Arithmetic finds the nearest edge, and a comparison the side, so rounding cannot move a value across one.
    nearest = ((values - np.float64(start - width / 2)) * (1 / width)).astype(np.intp)
    nearest += values >= edges.take(nearest)
    return nearest
