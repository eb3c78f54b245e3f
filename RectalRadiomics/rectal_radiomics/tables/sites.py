"""Sites: groups of patients who share a centre, a scanner and a way of scanning."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from rectal_radiomics.documents import Document
from rectal_radiomics.imaging.acquisition import SCANNER_COLUMN
from rectal_radiomics.tables.site_columns import MEASURES, Provenance, Row, provenance
from rectal_radiomics.tables.values import spelling

NOT_RECORDED = "not recorded"

_PLAIN_GAP = 1.19
"""A ratio of voxel sizes with no patient in between, such as 3 mm against 3.6 mm."""
_TOLERANCE = 1.3
"""How far beyond a site's voxel sizes a scan may lie and still be taken for one of its own."""
_FEWEST = 8
"""A few patients with a wider field of view are not a site."""
_MEASURE_WORDS = {"field_t": "{:.2g} T", "slice_mm": "{:.2g} mm slices", "pixel_mm": "{:.2g} mm pixels"}


class Site(Document):
    """A site as a model file stores it, with what a new patient is recognised by.

    Attributes:
        name: As reports show it.
        patients: How many of the cohort came from it.
        labels: Its ``centre`` and ``scanner``, where the table named them.
        measures: The lowest and highest field strength and voxel size, where the table recorded them.
    """

    name: str
    patients: int = 0
    labels: dict[str, str] = Field(default_factory=dict)
    measures: dict[str, tuple[float, float]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Sites:
    """The sites of a cohort, and each row's position among them."""

    known: tuple[Site, ...]
    index: NDArray[np.intp]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(site.name for site in self.known)

    @property
    def of_rows(self) -> NDArray[np.str_]:
        """Each row's site, by name."""
        return np.array(self.names)[self.index]

    @property
    def several(self) -> bool:
        return len(self.known) > 1

    @property
    def source(self) -> str:
        """Completes "Sites were told apart by ..."."""
        kinds: set[str] = set()
        for site in self.known:
            kinds.update(site.labels)
        words = sorted(kinds)
        if len({_key(site.labels) for site in self.known}) < len(self.known) or not words:
            words.append("acquisition")
        return " and ".join(words)


def find_sites(rows: Sequence[Row], seen: Sequence[Site] = ()) -> Sites | None:
    """None where no row says anything of its site. Rows from a site in ``seen``, such as a model's, get its name."""
    found = [provenance(row) for row in rows]
    if not any(each.labels or each.measures for each in found):
        return None
    recognised: dict[str, list[int]] = defaultdict(list)
    by_labels: dict[tuple[tuple[str, str], ...], list[int]] = defaultdict(list)
    for row, each in enumerate(found):
        matches = _matches(each, seen)
        if len(matches) == 1:
            recognised[matches[0].name].append(row)
        else:
            by_labels[_key(each.labels)].append(row)

    groups = [_Group(name, members) for name, members in recognised.items()]
    for members in by_labels.values():
        groups += _new_groups(members, found)
    groups = _named_apart(groups, {site.name for site in seen} - recognised.keys())
    groups.sort(key=lambda group: group.name)
    index = np.zeros(len(rows), dtype=np.intp)
    for position, group in enumerate(groups):
        index[group.members] = position
    return Sites(tuple(_site(group, found) for group in groups), index)


def site_of(row: Row, seen: Sequence[Site]) -> str:
    """The name of the row's site: one of ``seen``, or a new one. Empty where the row does not say enough."""
    found = provenance(row)
    matches = _matches(found, seen)
    if len(matches) == 1:
        return matches[0].name
    if matches or not (found.labels or found.measures):
        return ""
    name = _name([found], with_measures=not found.labels)
    if name in {site.name for site in seen}:
        return f"{_name([found], with_measures=True)} (new)"
    return name


@dataclass(frozen=True)
class _Group:
    name: str
    members: list[int]


def _key(labels: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((kind, spelling(text)) for kind, text in sorted(labels.items()))


def _matches(found: Provenance, seen: Sequence[Site]) -> list[Site]:
    """The sites that a row could be from."""
    candidates = [site for site in seen if _key(site.labels) == _key(found.labels)]
    if not candidates:
        candidates = [site for site in seen if _could_be(found, site)]
    if not candidates:
        return []
    nearest = min(_distance(found, site) for site in candidates)
    candidates = [site for site in candidates if _distance(found, site) == nearest]
    same_scanner = SCANNER_COLUMN in found.labels and SCANNER_COLUMN in candidates[0].labels
    if nearest > math.log(_TOLERANCE) and not same_scanner:
        return []
    return candidates


def _could_be(found: Provenance, site: Site) -> bool:
    """For a row that names more or less than the site does, such as a scanner without its centre."""
    shared = found.labels.keys() & site.labels.keys()
    if shared:
        return all(spelling(found.labels[kind]) == spelling(site.labels[kind]) for kind in shared)
    return bool(found.measures.keys() & site.measures.keys())


def _distance(found: Provenance, site: Site) -> float:
    """The log of the largest ratio by which a measure lies outside the site's."""
    ratio = 1.0
    for measure in found.measures.keys() & site.measures.keys():
        low, high = site.measures[measure]
        ratio = max(ratio, low / found.measures[measure], found.measures[measure] / high)
    return math.log(ratio)


def _new_groups(members: list[int], found: Sequence[Provenance]) -> list[_Group]:
    parts = _divided(members, found)
    groups = []
    for part in parts:
        theirs = [found[row] for row in part]
        groups.append(_Group(_name(theirs, with_measures=len(parts) > 1 or not theirs[0].labels), part))
    return groups


def _divided(members: list[int], found: Sequence[Provenance]) -> list[list[int]]:
    """Cut wherever the acquisitions fall plainly into two kinds."""
    for measure in MEASURES:
        if not all(measure in found[row].measures for row in members):
            continue
        value = {row: found[row].measures[measure] for row in members}
        ordered = sorted(members, key=value.__getitem__)
        for cut, (below, above) in enumerate(pairwise(ordered), 1):
            if value[above] >= _PLAIN_GAP * value[below] and _FEWEST <= cut <= len(members) - _FEWEST:
                return _divided(ordered[:cut], found) + _divided(ordered[cut:], found)
    return [members]


def _values(theirs: Sequence[Provenance]) -> dict[str, list[float]]:
    values = defaultdict(list)
    for each in theirs:
        for measure, value in each.measures.items():
            values[measure].append(value)
    return values


def _name(theirs: Sequence[Provenance], *, with_measures: bool) -> str:
    words = list(_labels(theirs).values())
    if with_measures:
        values = _values(theirs)
        words += [_MEASURE_WORDS[measure].format(median(values[measure])) for measure in MEASURES if values[measure]]
    return ", ".join(words) or NOT_RECORDED


def _labels(theirs: Sequence[Provenance]) -> dict[str, str]:
    """The same spelling whatever the order of the rows."""
    return min((each.labels for each in theirs), key=lambda labels: sorted(labels.items()))


def _named_apart(groups: list[_Group], taken: set[str]) -> list[_Group]:
    named = []
    for group in groups:
        while group.name in taken:
            group = replace(group, name=f"{group.name} (new)")
        taken = taken | {group.name}
        named.append(group)
    return named


def _site(group: _Group, found: Sequence[Provenance]) -> Site:
    theirs = [found[row] for row in group.members]
    measures = {measure: (min(values), max(values)) for measure, values in _values(theirs).items()}
    return Site(name=group.name, patients=len(theirs), labels=_labels(theirs), measures=measures)
