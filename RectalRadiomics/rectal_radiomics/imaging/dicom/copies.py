"""Images that were exported twice, under the same UIDs or new ones. Headers raise the suspicion, and pixels decide."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.dicom.headers import Slice
from rectal_radiomics.imaging.dicom.pixels import decoded_file, stored_values
from rectal_radiomics.imaging.dicom.stacks import Stack

Moment = tuple[Any, ...]
"""Where and when a slice was measured: what a copy has in common with its original."""


def without_copies(stacks: Sequence[Stack]) -> tuple[list[Stack], dict[Stack, Stack]]:
    """Each image once, and the original of every stack that was left out.

    Of two copies the whole one is kept, or else the first.
    """
    digests = _Digests()
    stacks = [_without_repeated_volumes(_without_repeated_slices(stack, digests), digests) for stack in stacks]
    originals: dict[Stack, Stack] = {}
    kept: list[Stack] = []
    by_moment = cache(_by_moment)
    for stack in sorted(stacks, key=lambda each: (-len(each.slices), each.damaged)):
        for other in kept:
            if _could_be_copy(stack, other) and digests.all_among(by_moment(stack), by_moment(other)):
                originals[stack] = other
                break
        else:
            kept.append(stack)
    return [stack for stack in stacks if stack not in originals], originals


def _by_moment(stack: Stack) -> dict[Moment, list[Slice]]:
    """Coarse, since an archive may round the numbers of a file that it sends again."""
    slices = defaultdict(list)
    for image in stack.slices:
        where = tuple(map(round, image.position))
        when = int(image.seconds or 0), round(image.trigger_seconds), image.temporal_position
        slices[where, when, image.b_value, f"{image.slope:.3g} {image.intercept:.3g}"].append(image)
    return slices


def _could_be_copy(stack: Stack, other: Stack) -> bool:
    """Part of another series is a copy only under the same name: a run's first phase may also be sent as the T1w."""
    a, b = stack.series, other.series
    if (a.study_date, a.component, a.pixels.rows) != (b.study_date, b.component, b.pixels.rows):
        return False
    as_large = len(stack.slices) == len(other.slices)
    return (as_large or a.description == b.description) and int(stack.slices[0].seconds or 0) in other.whole_seconds


def _without_repeated_slices(stack: Stack, digests: "_Digests") -> Stack:
    if stack.repeats == 1 or len({(image.instance, image.frame) for image in stack.slices}) == len(stack.slices):
        return stack
    alike: dict[Moment, list[Slice]] = defaultdict(list)
    for moment, slices in _by_moment(stack).items():
        for image in slices:
            alike[moment, image.acquisition, image.instance, image.frame].append(image)
    repeated = [slices for slices in alike.values() if len(slices) > 1]
    if not repeated:
        return stack
    if all(digests.all_equal(slices) for slices in repeated):
        return replace(stack, slices=tuple(slices[0] for slices in alike.values()))
    # Phases whose times and numbers were stripped look alike too, so here only a shared UID marks a copy.
    by_uid: dict[Moment, list[Slice]] = defaultdict(list)
    for moment, slices in alike.items():
        for image in slices:
            by_uid[moment, image.uid].append(image)
    differ = not all(digests.all_equal(slices) for slices in by_uid.values())
    return replace(stack, slices=tuple(slices[0] for slices in by_uid.values()), in_two_versions=differ)


def _without_repeated_volumes(stack: Stack, digests: "_Digests") -> Stack:
    """For a copy that was numbered on from its original, within one series."""
    if stack.repeats == 1 or len({(image.seconds, image.b_value) for image in stack.places[0]}) == stack.repeats:
        return stack
    groups = list(_by_moment(stack).values())
    if len(set(map(len, groups))) > 1:
        return stack
    in_order = [sorted(group, key=attrgetter("acquisition", "instance", "frame")) for group in groups]
    kept: list[tuple[Slice, ...]] = []
    for volume in zip(*in_order, strict=True):
        if not any(all(map(digests.all_equal, zip(volume, other, strict=True))) for other in kept):
            kept.append(volume)
    if len(kept) == len(groups[0]):
        return stack
    return replace(stack, slices=tuple(chain.from_iterable(kept)))


class _Digests:
    """Of slices' pixels. A file's frames are decoded together, and once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], bytes] = {}

    def all_equal(self, slices: Sequence[Slice]) -> bool:
        return len(slices) == 1 or len(set(map(self._of, slices))) == 1

    def all_among(self, own: dict[Moment, list[Slice]], theirs: dict[Moment, list[Slice]]) -> bool:
        if not own.keys() <= theirs.keys():
            return False
        return all(set(map(self._of, slices)) <= set(map(self._of, theirs[moment])) for moment, slices in own.items())

    def _of(self, image: Slice) -> bytes:
        if (image.path, image.frame) not in self._known:
            try:
                if image.offset is None:
                    planes = dict(enumerate(decoded_file(image.path, "")))
                else:
                    planes = {image.frame: stored_values([image], "")[0]}
            except InputError:  # It is reported if it is used, and equals nothing.
                return image.path.encode(errors="replace")
            for frame, plane in planes.items():
                self._known[image.path, frame] = hashlib.sha256(plane.tobytes()).digest()
        return self._known.get((image.path, image.frame), b"")
