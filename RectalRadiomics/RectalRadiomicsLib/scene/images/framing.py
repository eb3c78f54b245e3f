"""Where to look in an image, and with which window."""

from contextlib import suppress

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import canonical
from rectal_radiomics.imaging.volume import Volume
from RectalRadiomicsLib.scene.contours.regions import drawnRegions
from RectalRadiomicsLib.scene.nodes.volumes import fromNode
from RectalRadiomicsLib.scene.state.patient import Visit

_WINDOW_RADIUS_MM = 35
"""Around the rectum: its wall, its lumen and the fat about it, and little of what lies near the coil."""
_HEADROOM = 0.15
"""So that the fascia and small vessels still show within the brightest fat."""
_WHOLE_PELVIS_MM = 170
"""A body that is shown deeper than this is whole, and the scan was not centred on the rectum."""


def rectumCentre(visit: Visit) -> np.ndarray:
    """In the coordinates of the visit's image (LPS): the tumour, or another contour, or where the rectum usually is."""
    with suppress(InputError):  # The panels say why.
        for mask in drawnRegions(visit, visit.drawnOn).values():
            if mask.array.any():
                return mask.grid.to_patient(np.argwhere(mask.array).mean(axis=0))
    return _usualPlace(fromNode(visit.drawnOn))


def _usualPlace(image: Volume) -> np.ndarray:
    """In the midline of the middle slice, and behind the middle of a whole pelvis."""
    image = canonical(image)
    middle = (np.array(image.grid.shape) - 1) / 2
    plane = image.array[int(middle[0])]
    body = plane > 0.15 * np.percentile(plane, 99)
    rows = np.flatnonzero(body.mean(axis=1) > 0.25)
    if rows.size and np.ptp(rows) * image.grid.spacing[1] > _WHOLE_PELVIS_MM:
        middle[1] = rows[0] + 0.6 * np.ptp(rows)
    return image.grid.to_patient(middle)


def wallWindow(image: Volume, centre: np.ndarray) -> tuple[float, float] | None:
    """The darkest and the brightest value to show; None where the image has nothing there."""
    index = image.grid.to_index(centre)
    reach = _WINDOW_RADIUS_MM / image.grid.spacing
    first = np.maximum(index - reach, 0).astype(int)
    last = np.maximum(index + reach + 1, 0).astype(int)
    values = image.array[tuple(map(slice, first, last))]
    values = values[np.isfinite(values)]
    if values.size == 0:
        return None
    darkest, brightest = np.percentile(values, [1, 99])
    if darkest == brightest:
        return None
    return float(darkest), float(brightest + _HEADROOM * (brightest - darkest))
