"""Short digests by which a cohort's patients are recognised in another table, and from which no row can be read back.

A band is a few columns, coarsely rounded. Each patient leaves one digest in each band, and a band's digests are sorted,
so that nothing links them to an ID, an outcome or each other.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.documents import Document

Values = Mapping[str, NDArray[np.float64]]
"""Each column's value for every row; NaN where there is none."""

MOST_COLUMNS = 60

_MOST_BANDS = 5
_ATTEMPTS = ((64, 54), (1024, 54), (1024, 38), (16384, 38))
"""Steps in a column's interquartile range, and the bits that a band must tell for no two patients to agree by chance.

The coarsest that serves is used, as it best survives a spreadsheet's rounding.
"""
_STEPS_OF_A_TERM = 1024
_MOST_EDGES, _NEAR_AN_EDGE = 3, 0.05
_DIGITS, _IMAGE_DIGITS = 8, 12
_SHUFFLES = 10


class Band(Document):
    """The digests of some columns.

    Attributes:
        kind: ``features`` tell patients apart by themselves. ``values`` are too few for that, so they count only
            where a whole table matches; ``id and values`` count where more match than chance allows. ``images`` are
            of the scans themselves, and have no columns.
        steps: For each column, what it is rounded to.
        digests: In hexadecimal, with spaces between them.
    """

    kind: Literal["features", "values", "id and values", "images"]
    steps: dict[str, float]
    digests: str


def fingerprint(ids: Sequence[str], features: Values, terms: Values) -> tuple[Band, ...]:
    """From ``features`` that tell enough; and where a table could lack those, also from the model's own ``terms``."""
    values = {**features, **terms}
    for steps, bits in _ATTEMPTS:
        groups = _telling_groups(values, steps, bits)
        if groups:
            break
    bands = [_band("features", group, ids, values) for group in groups]
    if terms and not any(group.keys() <= terms.keys() for group in groups):
        rounding = {name: _step(column, _STEPS_OF_A_TERM) for name, column in terms.items()}
        bands += [_band("id and values", rounding, ids, terms), _band("values", rounding, ids, terms)]
    return tuple(bands)


def recognised(bands: Sequence[Band], ids: Sequence[str], values: Values) -> NDArray[np.bool_]:
    """The rows that left their digests in the bands whose columns this table has."""
    usable = [band for band in bands if band.steps and band.steps.keys() <= values.keys()]
    votes = np.zeros(len(ids), dtype=int)
    found = np.zeros(len(ids), dtype=bool)
    for band in usable:
        matches = _matches(band, ids, values)
        if band.kind == "features":
            votes += matches
        elif _beyond_chance(band, int(matches.sum()), ids, values):
            found |= matches
    # Small tumours crowd together in skewed features, so where there are bands to spare, two have to agree.
    needed = 1 + (sum(band.kind == "features" for band in usable) > 2)
    return found | (votes >= needed)


def image_band(images: Sequence[Sequence[str]]) -> tuple[Band, ...]:
    """From the digests of each patient's images, if there are any. An image that many share is nobody's own."""
    counts = Counter(digest[:_IMAGE_DIGITS] for digest in chain.from_iterable(images))
    own = sorted(digest for digest, count in counts.items() if count < 3)
    if not own:
        return ()
    return (Band(kind="images", steps={}, digests=" ".join(own)),)


def same_images(bands: Sequence[Band], images: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    """The rows with an image that left its digest, however it has been contoured since."""
    known = set(" ".join(band.digests for band in bands if band.kind == "images").split())
    return np.array([any(digest[:_IMAGE_DIGITS] in known for digest in row) for row in images], dtype=bool)


def _matches(band: Band, ids: Sequence[str], values: Values) -> NDArray[np.bool_]:
    known = set(band.digests.split())
    length = len(next(iter(known), ""))
    found = np.zeros(len(ids), dtype=bool)
    for row, steps in _in_steps(band, values):
        found[row] = any(_digest(band, each, ids[row])[:length] in known for each in _roundings(steps, band))
    return found


def _roundings(steps: NDArray[np.float64], band: Band) -> Iterator[NDArray[np.float64]]:
    """A copy with fewer digits may have crossed from one step to the next, so both are tried near an edge."""
    rounded, past_edge = np.floor(steps), steps - np.round(steps)
    nearest = np.argsort(np.abs(past_edge))[:_MOST_EDGES]
    nearest = nearest[(np.abs(past_edge[nearest]) < _NEAR_AN_EDGE) & (band.kind == "features")]
    for crossed in product((0, 1), repeat=len(nearest)):
        other = rounded.copy()
        other[nearest] -= np.array(crossed) * np.copysign(1, past_edge[nearest])
        yield other


def _beyond_chance(band: Band, matches: int, ids: Sequence[str], values: Values) -> bool:
    """Chance is how many match once the table's columns no longer belong together."""
    random = np.random.default_rng(0)
    counts = []
    for _ in range(_SHUFFLES):
        if band.kind == "values":
            shuffled = {name: random.permutation(values[name]) for name in band.steps}
            counts.append(_matches(band, ids, shuffled).sum())
        else:
            counts.append(_matches(band, random.permutation(ids).tolist(), values).sum())
    chance = float(np.mean(counts))
    if band.kind == "values":
        return matches >= 0.9 * len(ids) and chance <= 0.5 * len(ids)
    return matches > chance + 4 * math.sqrt(chance + 1)


def _band(kind: str, steps: dict[str, float], ids: Sequence[str], values: Values) -> Band:
    band = Band.model_validate({"kind": kind, "steps": steps, "digests": ""})
    counts = Counter(_digest(band, np.floor(steps), ids[row]) for row, steps in _in_steps(band, values))
    if kind == "features":
        # What several patients share, such as the zeros of a vanished tumour, is nobody's own.
        digests = {digest for digest, count in counts.items() if count < 3}
    else:
        # So short that a few in a thousand guesses match, and trying every possible row reveals none.
        length = math.ceil((math.log2(len(ids)) + 6) / 4)
        digests = {digest[:length] for digest in counts}
    return band.model_copy(update={"digests": " ".join(sorted(digests))})


def _in_steps(band: Band, values: Values) -> Iterator[tuple[int, NDArray[np.float64]]]:
    """Each row without a gap. The offset keeps round numbers off the edges."""
    steps = np.column_stack([values[name] / step + 0.37 for name, step in band.steps.items()])
    for row in np.flatnonzero(np.isfinite(steps).all(axis=1)).tolist():
        yield row, steps[row]


def _digest(band: Band, rounded: NDArray[np.float64], patient: str) -> str:
    text = " ".join(f"{value + 0.0:.0f}" for value in rounded)
    if band.kind == "id and values":
        text += f" {patient}"
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


def _step(values: NDArray[np.float64], steps: int) -> float:
    low, high = np.nanquantile(values, [0.25, 0.75])
    # No finer than the leading digits, which are all that a rounded copy keeps.
    spread = max(high - low, abs(high + low) / 20)
    return float(f"{(spread or 1) / steps:.3g}")


def _telling_groups(values: Values, steps: int, needed: float) -> list[dict[str, float]]:
    groups: list[dict[str, float]] = []
    group: dict[str, float] = {}
    bits = 0.0
    for name, column in values.items():
        if np.isnan(column).mean() > 0.3 or len(groups) == _MOST_BANDS:
            continue
        step = _step(column, steps)
        gained = _fresh_bits(column, [values[other] for other in group], step)
        if gained < 2:
            continue
        group[name] = step
        bits += gained
        if bits >= needed:
            groups.append(group)
            group, bits = {}, 0.0
    return groups


def _fresh_bits(column: NDArray[np.float64], earlier: list[NDArray[np.float64]], step: float) -> float:
    """About how much a rounded column tells that the earlier ones did not."""
    design = np.column_stack([np.ones(len(column)), *earlier])
    rows = np.isfinite(design).all(axis=1) & np.isfinite(column)
    distinct, counts = np.unique(column[rows], return_counts=True)
    if len(distinct) < 5 or counts.max() > 0.3 * rows.sum():
        return 0.0
    scaled = design[rows] / np.maximum(np.abs(design[rows]).max(axis=0), np.finfo(float).tiny)
    residuals = column[rows] - scaled @ np.linalg.lstsq(scaled, column[rows])[0]
    spread = min(np.ptp(np.quantile(each, [0.25, 0.75])) for each in (residuals, column[rows]))
    return math.log2(max(2 * spread / max(step, np.diff(distinct).min()), 1))
