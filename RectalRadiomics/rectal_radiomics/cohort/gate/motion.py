"""Whether the patient moved between T2w and another image, by mutual information around the tumour.

Shifts are tried on a fixed cloud of points. That takes a millisecond where registration takes fifty.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.cohort.gate.contents import file_behind, in_view
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.findings import Finding, Place
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.imaging.volume import Volume

MOVED_MM = 5.0
DISTORTION_MM = 7.5
"""With the pelvis in place, the rectum lies up to this far off on sound diffusion images."""
FAR_MM = 15.0
"""So large a shift casts doubt on the whole visit."""

_AGREEING_MM = 4.0
_POINTS = 1500
_CLOSEST_MM = (20, 20, 15)
_CLOSE_MM = (30, 30, 20)
_NEARBY_MM = (45, 45, 25)
_PELVIS_MM = (90, 90, 30)
_BINS = 8
_STEP_MM = 6.0
_RELATED = 0.1
_LEAST_GAIN = 0.05
"""In nats. Unrelated images share about 0.02 on this many points, give or take 0.005."""
_AROUND = np.array(list(product((0, -1, 1), repeat=3)), float)
_NEXT_DOOR = _AROUND[np.abs(_AROUND).sum(axis=1) < 2]

Shift = NDArray[np.float64] | None
"""In millimetres; None where too little is in view of both images."""


def judge_motion(scan: Scan, name: str, image: Volume, centre: Place | None, *, withholds: bool) -> Iterator[Finding]:
    # An image with contours of its own need not lie where T2w does.
    settled = {family(key.partition("_")[2]) for key in scan.contours}
    if name in ("t2w", "image") or family(name) in settled or centre is None or not scan.has_image("t2w"):
        return
    shift = partial(shift_between, scan.image("t2w"), image, centre)
    about: dict[str, Any] = {"sequence": name, "file": file_behind(scan, name), "place": centre}
    nearby = shift(_NEARBY_MM)
    if _length(nearby) > MOVED_MM and family(name) not in map(family, scan.files.align):
        overall = shift(_PELVIS_MM)
        if overall is None:  # The field of view holds no more than what is near.
            overall = nearby
        if _length(overall) > MOVED_MM:
            cause = f"The {name} image seems {_length(overall):.0f} mm off T2w"
            remedy = f"look at its picture, and add {family(name)} to the column align."
            yield doubt("misaligned", cause, remedy, **about)
            return
    # So small a box matches by chance here and there, but not in the same place as a box of another size.
    close, tolerable = shift(_CLOSE_MM), {"adc": DISTORTION_MM}.get(family(name), MOVED_MM)
    confirmed = _length(close) > tolerable and (_agree(close, nearby) or _agree(close, shift(_CLOSEST_MM)))
    if not confirmed and _length(nearby) <= MOVED_MM:
        return
    apart = _length(nearby)
    if confirmed:
        apart = _length(close)
    cause = f"Around the tumour, {name} seems {apart:.0f} mm off T2w, as when the bladder fills or the bowel moves"
    remedy = f"look at its picture, and if need be give it a contour of its own, in the column tumour_{name}."
    finding = doubt("moved", cause, remedy, **about)
    if apart <= tolerable:
        finding = replace(finding, severity="warning", acceptable=False)
    elif withholds and apart < FAR_MM:
        finding = replace(finding, severity="warning", withholds=True)
    yield finding


def judge_phase_motion(scan: Scan, centre: Place | None, *, withholds: bool) -> Iterator[Finding]:
    """Subtracting the first phase from one that lies elsewhere shows edges, not enhancement."""
    first, *later = scan.phases.volumes
    if centre is None:
        return
    for phase in later:
        shift = partial(shift_between, first, phase, centre)
        nearby = shift(_NEARBY_MM)
        if _length(nearby) > MOVED_MM and _agree(nearby, shift(_CLOSE_MM)):
            cause = f"The patient seems to have moved {_length(nearby):.0f} mm between the DCE phases"
            remedy = "register the phases to each other, or leave DCE out."
            finding = doubt("moved", cause, remedy, sequence="dce", file=file_behind(scan, "dce"), place=centre)
            if withholds:
                finding = replace(finding, severity="warning", withholds=True)
            yield finding
            return


def _length(shift: Shift) -> float:
    if shift is None:
        return 0.0
    return float(np.linalg.norm(shift))


def _agree(first: Shift, second: Shift) -> bool:
    return first is not None and second is not None and _length(first - second) < _AGREEING_MM


def shift_between(fixed: Volume, moving: Volume, centre: Place, reach_mm: tuple[int, int, int]) -> Shift:
    """How the images lie apart around a place; not at all, unless a shift matches them clearly better than none."""
    points = _cloud() * reach_mm + centre
    points = points[in_view(fixed.grid, points) & in_view(moving.grid, points)]
    if len(points) < _POINTS / 4:
        return None
    match = _Match(fixed, moving, points)
    nearby = match.at(_STEP_MM * _NEXT_DOOR)
    if nearby[0] > _RELATED and nearby[0] == nearby.max():
        return np.zeros(3)

    shifts = _STEP_MM * np.array(list(product(range(-4, 5), range(-4, 5), range(-3, 4))), float)
    best = shifts[match.at(shifts, every=3).argmax()]
    for step in (_STEP_MM, _STEP_MM / 2, _STEP_MM / 4):
        shifts = best + step * _AROUND
        best = shifts[match.at(shifts).argmax()]
    # Along a straight rectum every shift matches alike, so the nearest good one counts, not the best.
    top = match.at(best[None])[0]
    within_limit = np.concatenate([_AROUND * MOVED_MM / 2, _NEXT_DOOR * MOVED_MM * 0.8])
    if top < _RELATED or top - nearby[0] < _LEAST_GAIN or match.at(within_limit).max() > 0.95 * top:
        return np.zeros(3)
    return np.asarray(best)


class _Match:
    """The mutual information of two images at some points, for any shift of the second."""

    def __init__(self, fixed: Volume, moving: Volume, points: NDArray[np.float64]) -> None:
        self._moving = moving
        self._indices = moving.grid.to_index(points).T.astype(np.float32) + 0.5
        self._per_mm = np.linalg.inv(moving.grid.affine[:3, :3])
        fixed_values = fixed.array[tuple(np.rint(fixed.grid.to_index(points)).astype(int).T)]
        self._fixed_bins = np.searchsorted(_edges(fixed_values), fixed_values)
        self._edges = _edges(self._values(np.zeros((1, 3)), 1)[0])

    def at(self, shifts: NDArray[np.float64], every: int = 1) -> NDArray[np.float64]:
        values = self._values(shifts, every)
        cells = np.arange(len(shifts))[:, None] * _BINS**2 + self._fixed_bins[::every] * _BINS
        for edge in self._edges:
            cells += values > edge
        counts = np.bincount(cells.ravel(), minlength=len(shifts) * _BINS**2)
        joint = counts.reshape(-1, _BINS, _BINS) / values.shape[1]
        return _entropy(joint.sum(axis=1)) + _entropy(joint.sum(axis=2)) - _entropy(joint.reshape(len(shifts), -1))

    def _values(self, shifts: NDArray[np.float64], every: int) -> NDArray[np.generic]:
        steps = (self._per_mm @ shifts.T).astype(np.float32)
        flat = np.zeros((1, 1), np.intp)
        for indices, step, size in zip(self._indices, steps, self._moving.grid.shape, strict=True):
            flat = flat * size + np.clip(indices[::every] + step[:, None], 0, size - 1).astype(np.intp)
        return self._moving.array.take(flat)


@cache
def _cloud() -> NDArray[np.float64]:
    """Evenly spread without being a lattice: multiples of the powers of the root of x^4 = x + 1."""
    steps = 1.2207440846057596 ** -np.arange(1.0, 4.0)
    return 2 * (np.outer(np.arange(_POINTS, dtype=np.float64), steps) % 1.0) - 1


def _edges(values: NDArray[np.generic]) -> NDArray[np.generic]:
    """Between bins that hold equally many of the values."""
    return np.sort(values)[np.arange(1, _BINS) * len(values) // _BINS]


def _entropy(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(-(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1))
