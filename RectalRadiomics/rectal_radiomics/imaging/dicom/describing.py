"""What the headers of one series say, for a program that has loaded its voxels by itself."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging.dicom.layout import numbers_of, volumes_of
from rectal_radiomics.imaging.dicom.listing import list_files
from rectal_radiomics.imaging.dicom.stacks import joined, stacks_of
from rectal_radiomics.imaging.series_kinds import Traits
from rectal_radiomics.imaging.source import Source


@dataclass(frozen=True)
class Described:
    """A series without its voxels.

    Attributes:
        traits: What ``series_kinds.sequence_of`` tells its sequence from.
        source: Its patient, examination and acquisition.
        b_values: One for each volume, lowest first; empty where none are recorded.
        times: One for each volume, in seconds from the first; empty for one volume, and where none are recorded.
        first_seconds: When its first slice was acquired, in seconds since midnight, to order series by.
        instances: The SOP instance UIDs of each volume, in the order of ``b_values`` and ``times``.
    """

    traits: Traits
    source: Source
    b_values: tuple[float, ...] = ()
    times: tuple[float, ...] = ()
    first_seconds: float | None = None
    instances: tuple[frozenset[str], ...] = ()


def describe_series(paths: Iterable[StrPath]) -> Described | None:
    """Describe the files of one volume, or of one acquisition's phases or b-values; None if they hold no image."""
    stacks = stacks_of(list_files(map(str, paths)))
    if not stacks:
        return None
    stack = joined(stacks)
    seconds = [image.seconds for image in stack.slices if image.seconds is not None]
    described = Described(stack.traits, stack.source, first_seconds=min(seconds, default=None))
    with suppress(InputError):
        volumes = volumes_of(stack, "")
        b_values, times = numbers_of(volumes)
        instances = []
        for volume in volumes:
            instances.append(frozenset(image.uid for image in volume))
        return replace(described, b_values=b_values, times=times, instances=tuple(instances))
    return described
