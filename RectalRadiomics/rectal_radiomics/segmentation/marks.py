"""Reading what the user drew, and writing the result in the same form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import carry_mask, covered_share
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from rectal_radiomics.names import REGIONS

MAX_SEGMENTS = 64

_LABELS = (*REGIONS, "background")
"""What the values 1 to 4 of a label map stand for."""
_BACKGROUND = re.compile(r"background|exclude|excluded|not this")
_NOT = re.compile(r"(?:not|exclude) (.+)")
_OTHER_NAMES = {"fascia": "mesorectum", "mesorectal fascia": "mesorectum", "mrf": "mesorectum", "lumen": "rectum"}


@dataclass(frozen=True)
class Marks:
    """All on the image's grid."""

    segments: dict[str, Volume]
    """By the user's names, in the file's order, without those that say "not this"."""
    names: dict[str, str]
    """For each region that the file has, its segment's name."""
    excluded: dict[str, Volume]
    """For a region, what was marked as no part of it."""
    label_map: bool

    @property
    def drawn(self) -> dict[str, Volume]:
        """The marks of each region that has any."""
        found = {region: self.segments[self.names[region]] for region in REGIONS if region in self.names}
        return {region: mask for region, mask in found.items() if mask.array.any()}


def read_marks(path: Path, image: Volume, image_name: str) -> Marks:
    """Refuses marks that are empty, contradictory or outside the image."""
    found = read_segments(path, lambda: [image.grid])
    label_map = bool(found) and found[0].name is None
    if len(found) > MAX_SEGMENTS:
        raise InputError(f"{path} holds {len(found)} segments and the limit is {MAX_SEGMENTS}; save the marks alone.")
    segments: dict[str, Volume] = {}
    names: dict[str, str] = {}
    excluded: dict[str, Volume] = {}
    for segment in found[label_map:]:
        name = _label_name(segment.value, path) if label_map else segment.name or "Segment"
        region, denied = _meaning(name)
        mask = segment.mask()
        if not denied and (share := covered_share(mask, image.grid)) < 0.99:
            raise InputError(
                f'{"All" if share == 0 else "Part"} of "{name}" in {path} lies outside {image_name}; '
                "check that it was drawn on this image, or erase what is outside."
            )
        mask = image.with_array(carry_mask(mask, image.grid).array)
        for each in denied:
            excluded[each] = mask.with_array(mask.array | excluded[each].array) if each in excluded else mask
        if region and not region_named(name):
            name = region.capitalize()  # "Fascia" named the marks; the result needs a name that a cohort can read
        if name in segments or region in names:
            twin = names.get(region or "", name)
            raise InputError(f'In {path}, "{twin}" and "{name}" name the same thing; merge them, or rename one.')
        if not denied:
            segments[name] = mask
        if region:
            names[region] = name

    marks = Marks(segments, names, excluded, label_map)
    if not marks.drawn:
        raise InputError(
            f"{path} has no marks for a tumour, rectum or mesorectum; draw in a segment with one of those names, "
            "or use the labels 1 tumour, 2 mesorectum and 3 rectum."
        )
    _require_agreement(marks, path)
    return marks


def _label_name(value: int | None, path: Path) -> str:
    if value is None or not 1 <= value <= len(_LABELS):
        raise InputError(f"{path} holds the label {value}; use 1 tumour, 2 mesorectum, 3 rectum and 4 background.")
    return _LABELS[value - 1]


def _meaning(name: str) -> tuple[str | None, tuple[str, ...]]:
    """The region that a segment marks, and those that it denies."""
    words = " ".join(re.findall(r"[^\W_]+", name.casefold()))
    if _BACKGROUND.fullmatch(words):
        return None, REGIONS
    denial = _NOT.fullmatch(words)
    denied = denial and (_OTHER_NAMES.get(denial[1]) or region_named(denial[1]))
    return (None, (denied,)) if denied else (_OTHER_NAMES.get(words) or region_named(name), ())


def _require_agreement(marks: Marks, path: Path) -> None:
    drawn = {region: mask.array for region, mask in marks.drawn.items()}
    for region, mask in drawn.items():
        if region in marks.excluded and (both := np.count_nonzero(mask & marks.excluded[region].array)):
            raise InputError(
                f"In {path}, {both:,} voxel{'s are' if both > 1 else ' is'} marked both as {region} and as not "
                f"{region}; erase one of the marks there."
            )
    # One outline may well hold another, as the fascia's holds the tumour's, but they cannot be the same.
    for (first, one), (second, other) in combinations(drawn.items(), 2):
        if np.count_nonzero(one & other) > 0.8 * max(np.count_nonzero(one), np.count_nonzero(other)):
            raise InputError(f"In {path}, the same place is marked as {first} and as {second}; erase one of the marks.")


def write_regions(segments: Mapping[str, Volume], marks: Marks, path: Path) -> None:
    """Named segments stay named, and a label map stays a label map, unless the file's name says otherwise."""
    if path.name.endswith(".seg.nrrd") or (path.suffix == ".nrrd" and not marks.label_map):
        write_segmentation(segments, path)
        return
    first = next(iter(segments.values()))
    labels = np.zeros(first.grid.shape, np.uint8)
    for region in ("mesorectum", "rectum", "tumour"):  # where they overlap, the innermost is last
        if marks.names.get(region) in segments:
            labels[segments[marks.names[region]].array] = _LABELS.index(region) + 1
    write_volume(first.with_array(labels), path)
