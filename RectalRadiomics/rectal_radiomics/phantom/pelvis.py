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
_BONE = (tissues.MARROW, tissues.MUSCLE, "marrow")
_GLAND = (tissues.GLAND, tissues.MUSCULARIS, "mottle")
_STROMA = (tissues.MUSCULARIS, tissues.GLAND, "mottle")
_VESICLE = (tissues.MUCIN, tissues.MUSCULARIS, "tubules")
_PLEXUS = (tissues.FAT, tissues.VESSEL, "plexus")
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
    blur: float = 1
    """Widens the edge, as where a surface crosses a thick slice at a slant."""

    def mirrored(self) -> "Organ":
        x, y, z = self.centre
        return replace(self, centre=(-x, y, z), turn_degrees=-self.turn_degrees, lean=(-self.lean[0], self.lean[1]))


_PAIRED = (
    Organ((31, -38, 2), (20, 27, 50), _PLEXUS, -10, (0.1, 0), blur=6),  # veins around the bladder and genital organs
    Organ((60, 25, 15), (24, 11, 60), _PLEXUS, -20, blur=4),  # gluteal vessels and nerves
    Organ((68, -70, 15), (22, 22, 80), _PLEXUS, blur=4),  # the groin
    Organ((60, 57, -10), (54, 20, 130), _MUSCLE, -14, blur=1.8),  # gluteus maximus
    Organ((60, 31, 42), (32, 9, 36), _MUSCLE, -28, blur=2.5),  # piriformis
    Organ((80, 15, -18), (30, 8, 38), _MUSCLE, -12, blur=1.5),  # gemelli
    Organ((53, -28, -14), (14, 46, 66), _MUSCLE, -9, (0.14, 0)),  # obturator internus
    Organ((26, -36, -44), (5.5, 42, 34), _MUSCLE, 4, (0.36, 0), blur=1.5),  # the front of levator ani
    Organ((58, -66, -46), (40, 24, 40), _MUSCLE, 38),  # adductors
    Organ((85, -82, 10), (18, 19, 120), _MUSCLE),  # iliopsoas
    Organ((17, -101, 40), (19, 8, 56), _MUSCLE, 6),  # rectus abdominis
    Organ((74, -7, -8), (13, 19, 84), _BONE, 20, (0.08, 0), 1.6),  # ischium
    Organ((78, -38, 22), (14, 37, 44), _BONE, 0, (0, 0), 1.4),  # acetabulum
    Organ((94, -37, -2), (27, 26, 26), _BONE, 0, (0, 0), 3.2, tissues.MUSCULARIS),  # femoral head
    Organ((20, -83, -30), (23, 11, 27), _BONE, 28, (0, -0.15), 1.6),  # pubis
    Organ((53, -82, 20), (5.5, 6, 90), _BLOOD, 0, (0, 0.1)),  # femoral vein
    Organ((62, -90, 20), (4.2, 4.2, 90), _BLOOD, 0, (0, 0.1)),  # femoral artery
)
_SACRUM = Organ((0, 47, 48), (30, 9, 66), _BONE, 0, (0, 0.06), 1.1, tissues.FIBROUS)
_MALE = (
    Organ((14, -32, 12), (19, 8.5, 20), _VESICLE, 14, (0.3, 0), blur=1.5),
    Organ((-14, -32, 12), (19, 8.5, 20), _VESICLE, -14, (-0.3, 0), blur=1.5),
    Organ((0, -43, -18), (25, 21, 27), _GLAND, 0, (0, 0), 0.8, tissues.MUSCULARIS),  # prostate
    Organ((0, -49, -13), (17, 15, 22), _STROMA, blur=2),  # its transition zone
)
_FEMALE = (
    Organ((0, -48, -36), (8, 8, 34), _STROMA, 0, (0, -0.1), 2.5, tissues.MUSCULARIS, 2),  # urethra
    Organ((0, -31, -22), (22, 8, 46), _GLAND, 0, (0, 0), 5, tissues.MUSCULARIS, 2),  # vagina
    Organ((0, -42, 30), (22, 18, 32), _STROMA, 0, (0, -0.2), blur=1.5),  # uterus
    Organ((0, -42, 30), (11, 7, 24), _GLAND, 0, (0, -0.2), 4.5, tissues.MUSCULARIS, 2),  # its cavity
)


def neighbours(case: Case, visit: str) -> list[Organ]:
    """In painting order. Only the bladder's filling changes between visits."""
    rng = case.random("pelvis")
    full = case.random("bladder", visit).uniform(0.8, 1.15)
    radii = (38 * full, 25 * full, 34 * full)
    bladder = Organ((0, -67, 20), radii, _URINE, 0, (0, 0), 4 / full, tissues.MUSCULARIS, 1.5)
    paired = [_resized(organ, rng) for organ in _PAIRED]
    middle = [_resized(organ, rng) for organ in (_SACRUM, bladder, *(_FEMALE if case.female else _MALE))]
    organs = []
    for organ in paired:
        organs += [organ, organ.mirrored()]
    return organs + middle


def _resized(organ: Organ, rng: np.random.Generator) -> Organ:
    return replace(organ, radii=tuple((np.array(organ.radii) * rng.uniform(0.9, 1.1, 3)).tolist()))


def paint_neighbours(canvas: Canvas, organs: list[Organ]) -> None:
    canvas.paint((), canvas.texture("fat"), tissues.FIBROUS)
    for organ in organs:
        _paint_organ(canvas, organ)


def _paint_organ(canvas: Canvas, organ: Organ) -> None:
    a, b, c = organ.radii
    cos, sin = math.cos(math.radians(organ.turn_degrees)), math.sin(math.radians(organ.turn_degrees))
    drift = np.abs(organ.lean) * c + organ.blur * canvas.edge_mm / 2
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
        canvas.paint(box, canvas.within(depth / organ.blur), organ.rim)
    tissue, other, texture = organ.filling
    canvas.paint(box, canvas.within((depth - organ.rim_mm) / organ.blur), tissue, (other, canvas.texture(texture, box)))
