"""Reading what the user drew, and writing the result in the same form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.contour_states import STATE_TAG
from rectal_radiomics.imaging.grids import carry_mask, covered_share, occupied_slices, slice_axis
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.segments import read_segments
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_label_map, write_segmentation
from rectal_radiomics.names import REGIONS
from rectal_radiomics.wording import counted

MAX_SEGMENTS = 64

_LABELS = (*REGIONS, "background", "tumour seed")
"""What the values 1 to 5 of a label map stand for."""
_BACKGROUND = re.compile(r"background|exclude|excluded|not this")
_NOT = re.compile(r"(?:not|exclude) (.+)")
_SEED = re.compile(r"\bseeds?\b")
_OTHER_NAMES = {"fascia": "mesorectum", "mesorectal fascia": "mesorectum", "mrf": "mesorectum", "lumen": "rectum"}


@dataclass(frozen=True)
class Marks:
    """What the user drew, all on the image's grid.

    Attributes:
        drawn: For each region that has any, the marks in its own segment.
        excluded: For a region, what was marked as no part of it.
        seeds: Marks that lie somewhere within the tumour, and say nothing of its edge.
    """

    drawn: Mapping[str, Volume]
    excluded: Mapping[str, Volume] = field(default_factory=dict)
    seeds: Volume | None = None

    @property
    def included(self) -> dict[str, Volume]:
        """For each region, all that was marked as part of it."""
        included = dict(self.drawn)
        if self.seeds:
            included["tumour"] = joined(included.get("tumour"), self.seeds)
        return {region: included[region] for region in REGIONS if region in included}

    def as_seeds(self) -> "Marks":
        """With every mark of the tumour taken for a seed."""
        others = {region: mask for region, mask in self.drawn.items() if region != "tumour"}
        return replace(self, drawn=others, seeds=self.included.get("tumour"))


@dataclass(frozen=True)
class Drawing:
    """A file of marks or contours.

    Attributes:
        marks: What its segments mean.
        segments: On the image's grid, by the user's names and in the file's order, without seeds and "not" marks.
        names: The segment's name for each region.
        as_stored: A mask of each region on the file's own grid, for the gate to judge.
        label_map: Whether the file has numbers in place of names.
    """

    marks: Marks
    segments: dict[str, Volume]
    names: dict[str, str]
    as_stored: dict[str, Volume]
    label_map: bool

    def with_regions(self, regions: Mapping[str, Volume]) -> dict[str, Volume]:
        """Its segments, with these regions put in."""
        return self.segments | {self.names[region]: mask for region, mask in regions.items()}


def read_drawing(path: Path, image: Volume, image_name: str) -> Drawing:
    """Refuses marks that lie outside the image, and segments that cannot be told apart."""
    stored, label_map = _named_masks(path, image)
    segments: dict[str, Volume] = {}
    names: dict[str, str] = {}
    excluded: dict[str, Volume] = {}
    as_stored: dict[str, Volume] = {}
    seeds = None
    for name, stored_mask in stored:
        words = " ".join(re.findall(r"[^\W_]+", name.casefold()))
        mask = image.with_array(carry_mask(stored_mask, image.grid).array)
        denied = _denied_regions(words)
        if denied:
            if mask.array.any():
                excluded |= {region: joined(excluded.get(region), mask) for region in denied}
            continue
        _require_inside(stored_mask, image, f'"{name}" in {path}', image_name)
        if _is_tumour_seed(words):
            if mask.array.any():
                seeds = joined(seeds, mask)
                as_stored.setdefault("tumour", stored_mask)
            continue
        region = _OTHER_NAMES.get(words) or region_named(name)
        if region and not region_named(name):
            name = region.capitalize()  # "Fascia" named the marks; the result needs a name that a cohort can read
        if name in segments or region in names:
            twin = names.get(region or "", name)
            raise InputError(f'In {path}, "{twin}" and "{name}" name the same thing', "merge them, or rename one.")
        segments[name] = mask
        if region:
            names[region] = name
            if mask.array.any():
                as_stored[region] = stored_mask

    drawn = {}
    for region in REGIONS:
        names.setdefault(region, region.capitalize())
        if names[region] in segments and segments[names[region]].array.any():
            drawn[region] = segments[names[region]]
    return Drawing(Marks(drawn, excluded, seeds), segments, names, as_stored, label_map)


def _named_masks(path: Path, image: Volume) -> tuple[list[tuple[str, Volume]], bool]:
    """Each segment's name and mask, and whether the file is a plain label map."""
    found = read_segments(path, lambda: [image.grid])
    if len(found) > MAX_SEGMENTS:
        raise InputError(f"{path} holds {len(found)} segments and the limit is {MAX_SEGMENTS}", "save the marks alone.")
    if found and found[0].name is None:
        return [(_label_name(label.value, path), label.mask()) for label in found[1:]], True
    return [(segment.name or "Segment", segment.mask()) for segment in found], False


def _label_name(value: int | None, path: Path) -> str:
    if value is None or not 1 <= value <= len(_LABELS):
        remedy = "use 1 tumour, 2 mesorectum, 3 rectum, 4 background and 5 tumour seed."
        raise InputError(f"{path} holds the label {value}", remedy)
    return _LABELS[value - 1]


def _denied_regions(words: str) -> tuple[str, ...]:
    if _BACKGROUND.fullmatch(words):
        return REGIONS
    denial = _NOT.fullmatch(words)
    region = denial and (_OTHER_NAMES.get(denial[1]) or region_named(denial[1]))
    if region:
        return (region,)
    return ()


def _is_tumour_seed(words: str) -> bool:
    rest = _SEED.sub("", words).strip()
    return rest != words and (not rest or region_named(rest) == "tumour")


def _require_inside(mask: Volume, image: Volume, what: str, image_name: str) -> None:
    share = covered_share(mask, image.grid)
    remedy = "check that it was drawn on this image, or erase what is outside."
    if share == 0:
        raise InputError(f"All of {what} lies outside {image_name}", remedy)
    if share < 0.99:
        raise InputError(f"Part of {what} lies outside {image_name}", remedy)


def joined(first: Volume | None, second: Volume) -> Volume:
    """The union of two masks on one grid."""
    if first is None:
        return second
    return second.with_array(first.array | second.array)


def require_agreement(marks: Marks, path: Path) -> None:
    """Refuses marks that contradict each other."""
    included = {region: mask.array for region, mask in marks.included.items()}
    for region in included.keys() & marks.excluded.keys():
        both = np.count_nonzero(included[region] & marks.excluded[region].array)
        if both:
            cause = f"{path} has {counted(int(both), 'voxel')} marked both as {region} and as not {region}"
            raise InputError(cause, "erase one of the marks there.")
    # One outline may well hold another, as the fascia's holds the tumour's, but they cannot be the same.
    for (first, one), (second, other) in combinations(included.items(), 2):
        if np.count_nonzero(one & other) > 0.8 * max(np.count_nonzero(one), np.count_nonzero(other)):
            cause = f"In {path}, the same place is marked as {first} and as {second}"
            raise InputError(cause, "erase one of the marks.")


def split_draft(drawing: Drawing) -> tuple[Drawing, Marks]:
    """A draft that was drawn in, as its contours and the marks that correct them. A region may have been begun anew."""
    begun_anew = {region: mask for region, mask in drawing.marks.drawn.items() if _is_sparse(mask)}
    contours = {region: mask for region, mask in drawing.marks.drawn.items() if region not in begun_anew}
    return replace(drawing, marks=Marks(contours)), replace(drawing.marks, drawn=begun_anew)


def _is_sparse(mask: Volume) -> bool:
    """Whether it lies on several slices, most of them apart."""
    steps = np.diff(occupied_slices(np.moveaxis(mask.array, slice_axis(mask.grid), 0)))
    return bool(2 * np.count_nonzero(steps > 1) > len(steps))


def write_regions(segments: Mapping[str, Volume], like: Drawing, path: Path, *, draft: bool) -> None:
    """Named segments stay named, and a label map stays a label map, unless the file's name says otherwise."""
    if path.name.endswith(".seg.nrrd") or (path.suffix == ".nrrd" and not like.label_map):
        tags = {}
        if draft:
            tags[STATE_TAG] = "draft"
        write_segmentation(segments, path, tags=tags)
    else:
        regions = {region: segments[name] for region, name in like.names.items() if name in segments}
        write_label_map(regions, _LABELS, path, draft=draft)
