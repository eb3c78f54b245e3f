"""Images that were exported twice, under the same UIDs or new ones. Headers raise the suspicion, and pixels decide."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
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
    stacks = [_without_repeated_slices(stack, digests) for stack in stacks]
    originals: dict[Stack, Stack] = {}
    kept: dict[Stack, dict[Moment, list[Slice]]] = {}
    for stack in sorted(stacks, key=lambda each: (-len(each.slices), each.damaged)):
        own = _by_moment(stack)
        for other, theirs in kept.items():
            if _same_kind(stack, other) and own.keys() <= theirs.keys() and digests.all_among(own, theirs):
                originals[stack] = other
                break
        else:
            kept[stack] = own
    return [stack for stack in stacks if stack not in originals], originals


def _by_moment(stack: Stack) -> dict[Moment, list[Slice]]:
    slices = defaultdict(list)
    for image in stack.slices:
        when = image.seconds, image.trigger_seconds, image.temporal_position
        slices[image.position, image.b_value, image.slope, image.intercept, when].append(image)
    return slices


def _same_kind(first: Stack, second: Stack) -> bool:
    a, b = first.series, second.series
    return (a.study_date, a.component, a.echo_ms, a.image_type) == (b.study_date, b.component, b.echo_ms, b.image_type)


def _without_repeated_slices(stack: Stack, digests: "_Digests") -> Stack:
    if stack.repeats == 1:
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


class _Digests:
    """Of slices' pixels. A file's frames are decoded together, and once."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, int], bytes] = {}

    def all_equal(self, slices: Sequence[Slice]) -> bool:
        return len(slices) == 1 or len(set(map(self._of, slices))) == 1

    def all_among(self, own: dict[Moment, list[Slice]], theirs: dict[Moment, list[Slice]]) -> bool:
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
