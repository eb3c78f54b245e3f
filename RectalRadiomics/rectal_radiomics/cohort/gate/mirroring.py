"""Whether a mask's array was reversed under an unchanged header, as scripts and converters sometimes leave it.

A contour follows edges in the image. One that follows none, while its mirror image does, has been flipped.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.gate.contents import ANATOMICAL, Contour
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.grids import bounding_box, same_grid, slice_axis
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume

ON_EDGES = 2.0
OFF_EDGES = 1.4
"""Contrast across an outline, against that across the same outline a little way off. By chance it is about 1."""

_ACROSS_MM = 1.5
_ASIDE_MM = 5.0
_FEWEST_STEPS, _MOST_STEPS = 300, 800
_MOST_SLICES = 8
_FLIPS = {"rows": (1,), "columns": (2,), "rows and columns": (1, 2), "slices": (0,), "three axes": (0, 1, 2)}


def judge_mirroring(scan: Scan, contour: Contour, visit: str) -> Iterator[Finding]:
    """For the mesorectum and an untreated tumour. The edges of a treated one are too faint to tell by."""
    has_edges = contour.key == "mesorectum" or (contour.key == "tumour" and visit == "pre")
    if not has_edges or contour.drawn_on not in ANATOMICAL or not contour.voxels:
        return
    image = scan.image(contour.drawn_on)
    if contour.stored_on.shape != image.grid.shape or not same_grid(contour.mask.grid, image.grid):
        return
    outline = Outline(image, contour.mask)
    if outline.steps < _FEWEST_STEPS or outline.fit(()) > OFF_EDGES:
        return
    fits = {name: outline.fit(axes) for name, axes in _FLIPS.items()}
    best = max(fits, key=fits.__getitem__)
    if fits[best] > ON_EDGES:
        cause = f"The {contour.key} follows no edge in the {contour.drawn_on} image, but would with its {best} reversed"
        remedy = "export the mask again from where it was drawn."
        yield doubt("mirrored", cause, remedy, place=contour.centre, **contour.about)


class Outline:
    """Pairs of voxels on either side of a mask's outline, within its slices."""

    def __init__(self, image: Volume, mask: Volume) -> None:
        order = np.roll(range(3), -slice_axis(image.grid))
        self._image, spacing = image.array.transpose(order), image.grid.spacing[order]
        planes = mask.array.transpose(order)
        box = bounding_box(planes) or (slice(0, 0),) * 3
        every = 1 + (box[0].stop - box[0].start) // _MOST_SLICES
        cropped, corner = planes[box][::every], np.array([span.start for span in box])
        before, after = [], []
        for axis in (1, 2):
            edges = np.diff(cropped, axis=axis, prepend=False, append=False)
            found = np.flatnonzero(edges)
            beyond = np.transpose(np.unravel_index(found[:: 1 + 2 * len(found) // _MOST_STEPS], edges.shape))
            beyond = beyond * (every, 1, 1) + corner
            step = np.eye(3, dtype=int)[axis]
            reach = max(round(_ACROSS_MM / spacing[axis]), 1)
            before.append(beyond - step * reach)
            after.append(beyond + step * (reach - 1))
        self._pairs = np.stack([np.concatenate(before), np.concatenate(after)])
        aside = np.array([(0, 0, 0), (0, 1, 1), (0, 1, -1), (0, -1, 1), (0, -1, -1)]) * _ASIDE_MM / np.sqrt(2)
        self._shifts = np.rint(aside / spacing).astype(int)

    @property
    def steps(self) -> int:
        return int(self._pairs.shape[1])

    def fit(self, flipped: tuple[int, ...]) -> float:
        """How much better the outline, with these axes reversed, lies on edges than it does a little way off."""
        image = np.flip(self._image, flipped)
        indices = [
            np.clip(self._pairs[..., axis] + self._shifts[:, axis, None, None], 0, size - 1)
            for axis, size in enumerate(image.shape)
        ]
        values: NDArray[np.float32] = image[tuple(indices)].astype(np.float32)
        # The root keeps a few steps that happen to cross the skin from outweighing the rest.
        contrast = np.sqrt(np.nan_to_num(np.abs(values[:, 0] - values[:, 1]))).mean(axis=1) ** 2
        return float(contrast[0] / (contrast[1:].mean() or np.inf))
