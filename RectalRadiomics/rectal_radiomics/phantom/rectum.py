"""The rectum, its tumour and the mesorectal fascia, as nested surfaces around a curved centre line."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.imaging.grids import Box
from rectal_radiomics.phantom import tissues
from rectal_radiomics.phantom.canvas import Canvas, Field, smooth_noise
from rectal_radiomics.phantom.case import Case
from rectal_radiomics.phantom.tissues import Tissue

_HEIGHTS = np.linspace(-64, 64, 128, dtype=np.float32)[:, None]
_ANGLES = np.linspace(-np.pi, np.pi, 256, endpoint=False, dtype=np.float32)
"""From the patient's left towards the back."""
_MUSCULARIS_MM = 2.2


@dataclass(frozen=True)
class Rectum:
    """Each surface is a table of radii by height and angle."""

    centre_x: Field
    centre_y: Field
    gas_level: Field
    lumen: Field
    wall: Field
    fascia: Field
    levator_mm: Field
    scar: Field
    """How far fibrosis has replaced the wall's layers, from 0 to 1."""
    tumour_inner: Field
    tumour_outer: Field
    tumour_bed: Field
    """1 at the middle of the untreated tumour, 0 beyond its edge."""
    tumour: Tissue
    patchiness: float
    mucin_threshold: float
    stranding: float


def shape_rectum(case: Case, visit: str) -> Rectum:
    rng, today = case.random("rectum"), case.random("rectum", visit)
    treated = visit == "post"
    cos, sin = np.cos(_ANGLES), np.sin(_ANGLES)
    opening = 1 / (1 + np.exp(-(_HEIGHTS + 32) / 11))

    width = rng.uniform(14.5, 17.5) * today.uniform(0.94, 1.06) * (0.72 + 0.28 * opening)
    wall = width * (1 + rng.uniform(-0.04, 0.12) * np.cos(2 * _ANGLES)) + 0.7 * _ripple(rng, 12, 22)
    wall += 0.4 * _ripple(today, 10, 18)
    lumen = wall - 5.8 + 1.0 * _ripple(today, 7, 6)

    size = case.residue if treated else 1.0
    bed, mound = _mounds(case, rng, size)
    wall += rng.uniform(3, 5) * mound
    nodules = np.clip(1 + (0.3 + 0.08 * case.spread) * _ripple(rng, 4, 7), 0, 1.6)
    invasion = {2: 1.0, 3: 5.5, 4: 8.5}[case.t_stage] * size**2
    outer = wall - _MUSCULARIS_MM + invasion * mound**3 * nodules
    thickness = rng.uniform(13, 18) * size * (1 + 0.1 * _ripple(rng, 4, 8))
    if case.kind == "small":
        thickness *= 0.4
    inner = np.maximum(wall - _MUSCULARIS_MM - thickness * mound, 2.0)

    side, back = rng.uniform(33, 41), rng.uniform(27, 33)
    depth = np.where(sin > 0, back, 22.0)
    envelope = (np.abs(cos / side) ** 2.4 + np.abs(sin / depth) ** 2.4) ** (-1 / 2.4)
    fascia = envelope * (0.5 + 0.5 * opening) + 0.9 * _ripple(rng, 14, 18)
    fascia = np.maximum(np.logaddexp(fascia / 2, (wall + 3.5) / 2) * 2, outer + 1)

    return Rectum(
        centre_x=rng.uniform(1, 3.5) * np.sin(_HEIGHTS / 22 + rng.uniform(0, 6.3)),
        centre_y=3 - rng.uniform(4, 8) * ((_HEIGHTS - 8) / 45) ** 2,
        gas_level=today.uniform(-9, 3) + 6 * np.sin(_HEIGHTS / 11 + today.uniform(0, 6.3)),
        lumen=lumen,
        wall=wall,
        fascia=fascia,
        levator_mm=np.clip((-2 - _HEIGHTS) / 6, 0, 5.5) * np.clip(1.6 * sin + 1.1, 0, 1),
        scar=np.clip(2.5 * bed, 0, 1) * treated,
        tumour_inner=inner,
        tumour_outer=np.where(mound > 0, outer, -9),
        tumour_bed=bed,
        tumour=_tumour_tissue(case, treated, rng),
        patchiness=0.065 * float(np.exp(0.38 * case.resistance + rng.normal(0, 0.07))),
        mucin_threshold=2.1 - 0.4 * case.spread,
        stranding=0.4 * float(np.exp(0.45 * case.spread)) * (1.3 if treated else 1),
    )


def _ripple(rng: np.random.Generator, along: float, around: float) -> Field:
    return smooth_noise(rng, (_HEIGHTS.size, _ANGLES.size), (along, around))


def _mounds(case: Case, rng: np.random.Generator, size: float) -> tuple[Field, Field]:
    """The relative thickness of the untreated tumour, and of one shrunk to ``size``."""
    along = (_HEIGHTS - rng.uniform(-3, 5)) / (case.length_mm / 2)
    around = ((_ANGLES - rng.uniform(0, 2 * np.pi)) % (2 * np.pi) - np.pi) / rng.uniform(1.5, 3.4)
    if case.kind == "small":
        around *= 2.5
    reach = (along**2 + around**2) * (1 + 0.1 * _ripple(rng, 6, 12))
    whole, shrunk = (np.clip(1 - reach / max(share, 1e-6) ** 2, 0, 1) ** 0.4 for share in (1.0, size))
    return whole, shrunk


def _tumour_tissue(case: Case, treated: bool, rng: np.random.Generator) -> Tissue:
    t2, adc, enhancement = (case.resistance + rng.normal(0, 0.3, 3)).tolist()
    tumour = Tissue(350 - 28 * t2, 305, 1, 1000 - 95 * adc, 1.5 + 0.2 * enhancement, 32 * 0.8**case.spread)
    if not treated:
        return tumour
    if case.complete_response:
        return replace(tumour, t2=0.56 * tumour.t2, adc=tumour.adc + 300, enhancement=0.9, uptake_seconds=90)
    return replace(tumour, t2=0.82 * tumour.t2, adc=tumour.adc + 170)


def paint_rectum(canvas: Canvas, rectum: Rectum) -> tuple[Box, dict[str, NDArray[np.bool_]]]:
    """Paint from the fascia inward. Returns the box painted and the regions in it, which do not overlap."""
    outermost = rectum.fascia + rectum.levator_mm
    reach = [float(np.abs(outermost * side(_ANGLES) + centre).max()) for side, centre in
             ((np.cos, rectum.centre_x), (np.sin, rectum.centre_y))]  # fmt: skip
    box = canvas.box((0, 0, 0), (*reach, 64))
    row = np.clip((canvas.z[box] + 64.5) * (127 / 128), 0, 127).astype(np.intp)
    x, y = canvas.x[box] - rectum.centre_x.take(row), canvas.y[box] - rectum.centre_y.take(row)
    radius = np.sqrt(x * x + y * y)
    cell = row * _ANGLES.size + ((np.arctan2(y, x) + np.pi) * (255.999 / (2 * np.pi))).astype(np.intp)

    def table(values: Field) -> Field:
        return values.astype(np.float32).take(cell)

    fine, coarse = canvas.texture("fine", box), canvas.texture("coarse", box)
    in_fascia, in_wall, in_lumen = (table(surface) - radius for surface in (rectum.fascia, rectum.wall, rectum.lumen))
    in_tumour = np.minimum(table(rectum.tumour_outer) - radius, radius - table(rectum.tumour_inner))

    canvas.paint(box, canvas.within(in_fascia + table(rectum.levator_mm)), tissues.MUSCLE, (tissues.FAT, 0.03 * fine))
    canvas.paint(box, canvas.within(in_fascia + 1.0) * np.clip(0.6 + 0.2 * coarse, 0, 1), tissues.FIBROUS)
    strands = rectum.stranding * (canvas.texture("septa", box) + 0.15) * (0.4 + table(rectum.tumour_bed))
    fibrous = np.minimum(0.7 * canvas.texture("vessels", box) + strands + 0.03 * fine, 0.9)
    canvas.paint(box, canvas.within(in_fascia), tissues.FAT, (tissues.FIBROUS, fibrous))

    canvas.paint(box, canvas.within(in_wall), tissues.MUSCULARIS, (tissues.SUBMUCOSA, 0.06 * fine))
    scar = (tissues.FIBROUS, np.maximum(table(rectum.scar), 0.2 + 0.15 * coarse))
    canvas.paint(box, canvas.within(in_wall - _MUSCULARIS_MM), tissues.SUBMUCOSA, scar)
    canvas.paint(box, canvas.within(in_lumen + 1.3), tissues.MUCOSA, scar)
    canvas.paint(box, canvas.within(in_lumen), tissues.STOOL, (tissues.GAS, np.minimum(0.35 * fine + 0.25 * coarse, 1)))
    gas = np.minimum(in_lumen, rectum.gas_level.take(row) - y + 1.5 * coarse)
    canvas.paint(box, canvas.within(gas), tissues.GAS)

    mucin = rectum.patchiness * (0.8 * fine + 0.6 * coarse) + 0.6 * np.clip(coarse - rectum.mucin_threshold, 0, 1)
    canvas.paint(box, canvas.within(in_tumour), rectum.tumour, (tissues.MUCIN, np.clip(mucin, -0.35, 1)))

    tumour, bowel = in_tumour > 0, in_wall > 0
    return box, {"tumour": tumour, "rectum": bowel & ~tumour, "mesorectum": (in_fascia > 0) & ~bowel & ~tumour}
