"""The rectum's neighbours: bones, muscles, vessels, the bladder and the genital organs."""

import math
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.phantom import tissues
from rectal_radiomics.phantom.canvas import Canvas
from rectal_radiomics.phantom.case import Case
from rectal_radiomics.phantom.tissues import Tissue

Filling = tuple[Tissue, Tissue, str]
"""A tissue, a second one mixed into it, and the texture that mixes them."""

_MUSCLE = (tissues.MUSCLE, tissues.FAT, "muscle")
_BONE = (tissues.MARROW, tissues.MUSCLE, "mottle")
_GLAND = (tissues.GLAND, tissues.MUSCULARIS, "mottle")
_STROMA = (tissues.MUSCULARIS, tissues.GLAND, "mottle")
_VESICLE = (tissues.URINE, tissues.GAS, "mottle")
_BLOOD = (tissues.VESSEL, tissues.FAT, "muscle")
_URINE = (tissues.URINE, tissues.URINE, "fine")


@dataclass(frozen=True)
class Organ:
    """An ellipsoid, turned about the body's long axis and leaning with height, with a rim of another tissue."""

    centre: tuple[float, float, float]
    radii: tuple[float, float, float]
    filling: Filling
    turn_degrees: float = 0
    lean: tuple[float, float] = (0, 0)
    rim_mm: float = 0
    rim: Tissue = tissues.CORTEX

    def mirrored(self) -> "Organ":
        x, y, z = self.centre
        return replace(self, centre=(-x, y, z), turn_degrees=-self.turn_degrees, lean=(-self.lean[0], self.lean[1]))


_PAIRED = (
    Organ((62, 60, -10), (54, 19, 120), _MUSCLE, -14),  # gluteus maximus
    Organ((60, 31, 42), (30, 9, 34), _MUSCLE, -28),  # piriformis
    Organ((80, 17, -18), (28, 7, 34), _MUSCLE, -12),  # gemelli
    Organ((57, -27, -14), (11, 44, 62), _MUSCLE, -9, (0.08, 0)),  # obturator internus
    Organ((50, -72, -48), (34, 17, 34), _MUSCLE, 38),  # adductors
    Organ((84, -84, 10), (17, 18, 120), _MUSCLE),  # iliopsoas
    Organ((17, -101, 40), (18, 7, 52), _MUSCLE, 6),  # rectus abdominis
    Organ((76, -6, -8), (12, 19, 80), _BONE, 20, (0.06, 0), 1.8),  # ischium
    Organ((81, -38, 12), (18, 34, 44), _BONE, 0, (0, 0), 1.8),  # acetabulum
    Organ((94, -37, 2), (25, 25, 25), _BONE, 0, (0, 0), 3),  # femoral head
    Organ((19, -84, -30), (21, 9, 24), _BONE, 28, (0, -0.15), 1.8),  # pubis
    Organ((54, -83, 20), (5.5, 6, 90), _BLOOD, 0, (0, 0.1)),  # femoral vein
    Organ((63, -91, 20), (4.2, 4.2, 90), _BLOOD, 0, (0, 0.1)),  # femoral artery
    Organ((56, 22, 10), (2.2, 2.6, 70), _BLOOD, 0, (-0.12, -0.1)),  # gluteal vessels
)
_SACRUM = Organ((0, 47, 48), (30, 9, 66), _BONE, 0, (0, 0.06), 1.5)
_MALE = (
    Organ((14, -33, 10), (16, 6.5, 13), _VESICLE, 14, (0.3, 0), 1.2, tissues.MUSCULARIS),
    Organ((-14, -33, 10), (16, 6.5, 13), _VESICLE, -14, (-0.3, 0), 1.2, tissues.MUSCULARIS),
    Organ((0, -42, -20), (23, 19, 23), _GLAND, 0, (0, 0), 1.2, tissues.MUSCULARIS),  # prostate
    Organ((0, -47, -16), (15, 13, 18), _STROMA, 0, (0, 0), 1.2, tissues.MUSCULARIS),  # its transition zone
)
_FEMALE = (
    Organ((0, -31, -22), (20, 6.5, 46), _GLAND, 0, (0, 0), 4, tissues.MUSCULARIS),  # vagina
    Organ((0, -42, 30), (20, 17, 30), _STROMA, 0, (0, -0.2), 1.5, tissues.STROMA),  # uterus
    Organ((0, -42, 30), (9, 6, 24), _GLAND, 0, (0, -0.2), 3.5, tissues.MUSCULARIS),  # its cavity
)


def neighbours(case: Case, visit: str) -> list[Organ]:
    """In painting order. Only the bladder's filling changes between visits."""
    rng = case.random("pelvis")
    full = case.random("bladder", visit).uniform(0.8, 1.15)
    bladder = Organ((0, -70, 20), (36 * full, 21 * full, 30 * full), _URINE, 0, (0, 0), 3.5 / full, tissues.MUSCULARIS)
    paired = [_resized(organ, rng) for organ in _PAIRED]
    middle = [_resized(organ, rng) for organ in (_SACRUM, bladder, *(_FEMALE if case.female else _MALE))]
    return [side for organ in paired for side in (organ, organ.mirrored())] + middle


def _resized(organ: Organ, rng: np.random.Generator) -> Organ:
    return replace(organ, radii=tuple((np.array(organ.radii) * rng.uniform(0.9, 1.1, 3)).tolist()))


def paint_neighbours(canvas: Canvas, organs: list[Organ]) -> None:
    canvas.paint((), canvas.texture("fat"), tissues.FIBROUS)
    for organ in organs:
        _paint_organ(canvas, organ)


def _paint_organ(canvas: Canvas, organ: Organ) -> None:
    a, b, c = organ.radii
    cos, sin = math.cos(math.radians(organ.turn_degrees)), math.sin(math.radians(organ.turn_degrees))
    drift = np.abs(organ.lean) * c
    box = canvas.box(
        organ.centre, (math.hypot(a * cos, b * sin) + drift[0], math.hypot(a * sin, b * cos) + drift[1], c)
    )
    z = canvas.z[box] - organ.centre[2]
    x, y = canvas.x[box] - organ.centre[0], canvas.y[box] - organ.centre[1]
    if any(organ.lean):
        x, y = x - organ.lean[0] * z, y - organ.lean[1] * z
    u, v = (cos / a) * x + (sin / a) * y, (cos / b) * y - (sin / b) * x
    u, v, w = u * u, v * v, (z / c) ** 2
    radius = np.sqrt(u + v + w)
    # An implicit function over the length of its gradient is close to the distance from its surface.
    depth = (1 - radius) * radius / np.sqrt(u / a**2 + v / b**2 + w / c**2 + 1e-12)
    if organ.rim_mm:
        canvas.paint(box, canvas.within(depth), organ.rim)
    tissue, other, texture = organ.filling
    canvas.paint(box, canvas.within(depth - organ.rim_mm), tissue, (other, canvas.texture(texture, box)))
