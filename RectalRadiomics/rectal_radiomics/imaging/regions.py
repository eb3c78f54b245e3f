"""Which segment of a file is the tumour, the mesorectum or the rectum."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.segments import Segment, read_segments
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.names import REGIONS
from rectal_radiomics.wording import listed

# A name must consist of these words alone, so that "GTV node", "tumour deposit" and "rectum + 5 mm" are no region.
_NEUTRAL = r"\d+|the|of|roi|voi|mask|seg|segment|segmentation|label|volume|whole|final|pre|mid|post|mri?|t[12]w?|adc"
_WORDS = {
    "tumour": (
        r"tumou?r|tumeur|tumore|gtv[pt]?|lesion|cancer|carcinoma|adenocarcinoma|mass|neoplasm|肿瘤|直肠癌",
        r"rectal|rectum|primary|gross|residual|p|t",
    ),
    "mesorectum": (r"mesore[ck]tum|mésorectum|mesorectal|perirectal|直肠系膜", r"fat|compartment|tissue|envelope"),
    "rectum": (r"re[ck]tum|直肠", r"o"),
}


def region_named(segment_name: str) -> str | None:
    """The region that a segment's name stands for, such as ``tumour`` for "Tumor" or "GTV"."""
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]|\d)|(?<=GTV)(?=\d)", " ", segment_name)
    words = re.findall(r"[^\W_]+|[+&]", spaced.casefold())
    for region, (naming, allowed) in _WORDS.items():
        named = any(re.fullmatch(naming, word) for word in words)
        if named and all(re.fullmatch(f"{naming}|{allowed}|{_NEUTRAL}", word) for word in words):
            return region
    return None


def read_regions(path: StrPath, reference: Grid | None = None) -> dict[str, Volume]:
    """The regions in a file of named segments, or in a label map with 1 tumour, 2 mesorectum and 3 rectum.

    They lie on ``reference`` when that is given, which an RT structure set needs, and otherwise on the file's grid.
    """
    if reference is None:
        return all_regions(read_segments(Path(path), list), Path(path), {})
    regions = all_regions(read_segments(Path(path), lambda: [reference]), Path(path), {})
    return {name: carry_mask(mask, reference) for name, mask in regions.items()}


def all_regions(segments: Sequence[Segment], path: Path | str, labels: Mapping[str, str]) -> dict[str, Volume]:
    """The regions of a file that may hold several. ``labels`` are the user's own choices."""
    if _is_label_map(segments) and not labels:
        if not {segment.value for segment in segments} <= {0, 1, 2, 3}:
            raise InputError(
                f"{path} holds the labels {_listed(segments)}, not 1 tumour, 2 mesorectum and 3 rectum",
                "say which is which in the columns tumour_label and mesorectum_label.",
                kind="labels",
            )
        # A label map cannot name an empty segment, and a complete responder has no tumour left to draw.
        found = {REGIONS[segment.value - 1]: segment.mask() for segment in segments if segment.value}
        return {"tumour": _empty(segments)} | found
    regions = {}
    for region in REGIONS:
        mask = _find(segments, path, region, labels)
        if mask is not None:
            regions[region] = mask
    if not regions:
        raise InputError(
            f"No segment in {path} is named as a tumour, mesorectum or rectum (it has {_listed(segments)})",
            "rename them, or give the name in the column tumour_label.",
            kind="labels",
        )
    return regions


def one_region(segments: Sequence[Segment], path: Path | str, region: str, labels: Mapping[str, str]) -> Volume:
    """The mask in a file that was given for this one region."""
    mask = _find(segments, path, region, labels)
    if mask is not None:
        return mask
    drawn = segments
    if _is_label_map(segments):
        drawn = segments[1:]
        if not drawn:
            return _empty(segments)
    if len(drawn) == 1 and not region_named(drawn[0].name or ""):
        return drawn[0].mask()
    raise InputError(
        f"{path} holds {_listed(segments)}", f"say which is the {region} in the column {region}_label.", kind="labels"
    )


def _find(segments: Sequence[Segment], path: Path | str, region: str, labels: Mapping[str, str]) -> Volume | None:
    """The segment that the user chose for a region, or else the one that is named as it."""
    if region in labels:
        return _chosen(segments, path, region, labels)
    return _only([segment for segment in segments if region_named(segment.name or "") == region], path, region)


def _chosen(segments: Sequence[Segment], path: Path | str, region: str, labels: Mapping[str, str]) -> Volume:
    label = labels[region].strip()
    matches = [segment for segment in segments if (segment.name or "").strip().casefold() == label.casefold()]
    matches = matches or [segment for segment in segments if segment.value and segment.value == _value(label)]
    mask = _only(matches, path, region)
    if mask is not None:
        return mask
    claimed = {0, *map(_value, labels.values())}
    if _is_label_map(segments) and _value(label) and all(segment.value in claimed for segment in segments):
        return _empty(segments)
    raise InputError(
        f'{path} has no "{label}", only {_listed(segments)}',
        f"correct the label given for the {region}.",
        kind="labels",
    )


def _only(matches: Sequence[Segment], path: Path | str, region: str) -> Volume | None:
    if len(matches) > 1:
        raise InputError(
            f"In {path}, {_listed(matches)} could each be the {region}",
            f"merge or rename them, or give one name in the column {region}_label.",
            kind="labels",
        )
    if not matches:
        return None
    return matches[0].mask()


def _value(label: str) -> int | None:
    match = re.fullmatch(r"\s*(-?\d+)(?:[.,]0*)?\s*", label)
    return int(match[1]) if match else None


def _is_label_map(segments: Sequence[Segment]) -> bool:
    return bool(segments) and segments[0].name is None


def _empty(label_map: Sequence[Segment]) -> Volume:
    background = label_map[0].mask()
    return background.with_array(np.zeros_like(background.array))


def _listed(segments: Sequence[Segment]) -> str:
    names = []
    for segment in segments:
        if segment.name is not None:
            names.append(f'"{segment.name}"')
        elif segment.value:
            names.append(str(segment.value))
    return listed(names, most=12) or "none"
