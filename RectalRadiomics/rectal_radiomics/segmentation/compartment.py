"""The rectum and the mesorectal compartment, which bound each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import occupied_slices
from rectal_radiomics.imaging.morphology import filled
from rectal_radiomics.segmentation.arrays import Field, Floats, Mask, signed_depth
from rectal_radiomics.segmentation.fascia import Outline, find_fascia
from rectal_radiomics.segmentation.shading import relative_to_fat
from rectal_radiomics.segmentation.wall import darkest_middle, find_wall, wall_outlines

_TUMOUR_SIGNAL = 0.3


@dataclass(frozen=True)
class Compartment:
    """An image and its marks. Slices run across the rectum along the first axis, from the feet up."""

    image: Field
    spacing: Floats
    tumour: Mask
    rectum_marks: Mask
    not_rectum: Mask
    fascia_marks: Mask
    not_mesorectum: Mask
    outlines: dict[int, Outline]
    """Of the fascia."""

    def rectum(self) -> Mask:
        """All within the outer wall, the lumen included, but for the tumour."""
        marked = occupied_slices(self.rectum_marks)
        if len(marked) < 2 and len(self.outlines) < 2:
            raise InputError(
                "The rectum is marked on one slice only", "click in its lumen on its first and last slice too."
            )
        return self._bowel & ~self.tumour & ~self.not_rectum

    def mesorectum(self) -> Mask:
        """All within the fascia between its outermost outlines, but for the bowel and the tumour."""
        if len(self.outlines) < 2:
            raise InputError(
                "The mesorectal fascia is outlined on fewer than two slices",
                "draw all the way round it on the first and the last slice across the rectum, and on one between.",
            )
        first, last = min(self.outlines), max(self.outlines)
        run = slice(first, last + 1)
        strokes = self.fascia_marks.copy()
        strokes[list(self.outlines)] = False
        within = np.zeros_like(strokes)
        within[run] = find_fascia(
            self._signal[run],
            self.spacing,
            {k - first: outline for k, outline in self.outlines.items()},
            (self._bowel | self.tumour)[run],
            strokes[run],
            (self.not_mesorectum & ~self._bowel & ~self.tumour)[run],
        )
        within &= ~self._bowel & ~self.tumour & ~self.not_mesorectum
        within[[k for k, outline in self.outlines.items() if outline.kind == "ring"]] = False  # the marks say it all
        return within

    @cached_property
    def _signal(self) -> Field:
        return relative_to_fat(self.image, self.spacing)

    @cached_property
    def _bowel(self) -> Mask:
        """All within the outer wall, from the lowest mark of the rectum or the fascia to the highest."""
        in_plane = self.spacing[1:]
        outlines = wall_outlines(self.rectum_marks, self.tumour, in_plane)
        outside = self.not_rectum & ~self.tumour
        for k, fascia in self.outlines.items():
            if self.rectum_marks[k].any() and not (self.rectum_marks[k] & fascia.area).any():
                raise InputError(
                    "A mark for the rectum lies outside the outline of the mesorectal fascia on its slice",
                    "move it into the lumen, or correct the outline.",
                )
            outside[k] |= ~fascia.area
            if fascia.kind == "ring":
                outlines.setdefault(k, _bowel_in(fascia.area & ~self.fascia_marks[k], in_plane))
            elif fascia.kind == "line":
                outside[k] |= self.fascia_marks[k]

        marked = [*occupied_slices(self.rectum_marks), *self.outlines]
        first, last = min(marked), max(marked)
        run = slice(first, last + 1)
        bowel = np.zeros_like(outside)
        bowel[run] = find_wall(
            np.where(self.tumour, np.float32(_TUMOUR_SIGNAL), self._signal)[run],  # a bright tumour is not fat
            self.spacing,
            centres={k - first: centre for k, centre in self._centres(outlines).items()},
            outlines={k - first: area for k, area in outlines.items()},
            inside=self.rectum_marks[run],
            outside=outside[run],
            mesorectal=np.isin(np.arange(first, last + 1), list(self.outlines)),
        )
        return bowel

    def _centres(self, outlines: dict[int, Mask]) -> dict[int, Floats]:
        """The bowel's middle on some slices: by its outline, by a click, or beyond the clicks by the image."""
        clicked = occupied_slices(self.rectum_marks)
        centres = {}
        for k, fascia in self.outlines.items():
            if not clicked or not clicked[0] - 2 < k < clicked[-1] + 2:
                centres[k] = darkest_middle(self._signal[k], fascia.area, self.spacing[1:])
        for k in clicked:
            centres[k] = np.argwhere(self.rectum_marks[k]).mean(axis=0)
        for k, area in outlines.items():
            centres[k] = np.argwhere(area).mean(axis=0)
        return centres


def _bowel_in(hole: Mask, spacing: Floats) -> Mask:
    """The hole in a ring of fat, without the narrow channels that a hurried brush leaves."""
    core = signed_depth(hole, spacing) > 3
    return filled(hole & (signed_depth(core, spacing) > -4.5))
