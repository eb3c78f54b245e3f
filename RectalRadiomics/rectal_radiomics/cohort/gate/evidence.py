"""What is kept of a patient's files once they have been judged: enough to compare visits and patients."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rectal_radiomics.cohort.gate.contents import Contour, columns_behind, file_behind, first_volume
from rectal_radiomics.cohort.gate.visit import VisitGate
from rectal_radiomics.findings import Finding, Place
from rectal_radiomics.imaging.grids import slice_axis
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.names import REGIONS

_ALIKE_BY_CHANCE = 100
"""Contours of fewer voxels can be the same without being copies."""


@dataclass(frozen=True)
class Fingerprint:
    """Tells an image or a contour from all but its copies.

    Attributes:
        name: The image's name, or the contour's key.
        digest: The same for a copy in another format, number type or axis order.
        file: Where it was read from.
    """

    name: str
    digest: str
    file: Path | None = None


@dataclass(frozen=True)
class VisitEvidence:
    """One visit.

    Attributes:
        visit: ``pre``, ``mid`` or ``post``.
        given: The images and regions that the table names, readable or not.
        images: Of each image that was judged and could be read.
        contours: Of each contour but the smallest.
        volumes_ml: Each region's volume as it was drawn.
        tumour_centre: Where the tumour is.
        measurable: Whether the visit has an image and a region that the protocol measures.
    """

    visit: str
    given: tuple[str, ...] = ()
    images: tuple[Fingerprint, ...] = ()
    contours: tuple[Fingerprint, ...] = ()
    volumes_ml: tuple[tuple[str, float], ...] = ()
    tumour_centre: Place | None = None
    measurable: bool = False

    @property
    def tumour_ml(self) -> float | None:
        return dict(self.volumes_ml).get("tumour")


@dataclass(frozen=True)
class Inspection:
    """One patient, as the gate found them, before anything is accepted."""

    patient: str
    visits: tuple[VisitEvidence, ...]
    findings: tuple[Finding, ...]


def evidence_of(gate: VisitGate) -> VisitEvidence:
    images: list[Fingerprint] = []
    for name in gate.judged_images:
        # An ADC map that is computed here is no file of its own, and DCE is told by its last phase.
        if name == "adc" and "adc" not in gate.scan.image_columns:
            name = "dwi"
        volume = first_volume(gate.scan, columns_behind(gate.scan, name)[-1])
        if volume is not None and all(name != other.name for other in images):
            images.append(Fingerprint(name, _image_digest(volume), file_behind(gate.scan, name)))

    contours = []
    volumes: dict[str, float] = {}
    for key, contour in sorted(gate.contours.items()):
        if contour.voxels or contour.region == "tumour":
            volumes.setdefault(contour.region, contour.voxels * contour.mask.grid.voxel_ml)
        if contour.voxels > _ALIKE_BY_CHANCE:
            contours.append(Fingerprint(key, _contour_digest(contour), contour.file))
    centre = None
    if "tumour" in gate.contours:
        centre = gate.contours["tumour"].centre
    unreadable = bool(gate.scan.files.regions) and not gate.contours
    return VisitEvidence(
        visit=gate.visit,
        given=(*gate.shown, *(region for region in REGIONS if region in volumes or unreadable)),
        images=tuple(image for image in images if image.digest),
        contours=tuple(contours),
        volumes_ml=tuple((region, volumes[region]) for region in REGIONS if region in volumes),
        tumour_centre=centre,
        measurable=bool(gate.blocks) or unreadable,
    )


def _image_digest(image: Volume) -> str:
    """From the sorted sums along the rows and columns of the middle slices. Empty where those are all alike."""
    slices = np.moveaxis(image.array, slice_axis(image.grid), 0)
    middle = slices[(len(slices) - 1) // 2 : len(slices) // 2 + 1]
    sums = np.concatenate([middle.sum(axis=axis, dtype=np.float64).ravel() for axis in (1, 2)])
    ordered = np.sort(sums.astype(np.float32))
    if np.count_nonzero(np.diff(ordered)) < 2:
        return ""
    return hashlib.sha256(ordered.tobytes()).hexdigest()[:20]


def _contour_digest(contour: Contour) -> str:
    return hashlib.sha256(repr((*contour.proportions, contour.centre)).encode()).hexdigest()[:20]
