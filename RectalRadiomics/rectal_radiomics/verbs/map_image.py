"""Feature maps of one image and one mask that a program holds in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import SimpleITK as sitk

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.maps.mapping import Map, map_region
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL
from rectal_radiomics.files import StrPath
from rectal_radiomics.verbs.in_memory import chosen_protocol, names_for, placed


def map_image(
    image: sitk.Image,
    mask: sitk.Image,
    protocol: StrPath | Mapping[str, Any] = DEFAULT_PROTOCOL,
    *,
    sequence: str = "t2w",
    label: int | None = None,
    accept: str | Sequence[str] = (),
    check: bool = True,
) -> dict[str, sitk.Image]:
    """Feature maps of one region on one image, as pyradiomics gives with ``voxelBased=True``.

    Args:
        image: A 3D image, or a 2D one, which counts as one slice.
        mask: The region.
        protocol: As for ``extract_image``. A parameter file's ``voxelSetting`` is honoured.
        sequence: What the image is, which chooses among the protocol's sets.
        label: The mask's value for the region; needed only where it has several.
        accept: The keys of findings that you have looked at, such as ``stray``.
        check: Whether to judge the image and mask as ``extract`` does. Turn it off for test patterns, and for images
            that have been judged already.

    Returns:
        A map for each feature that has one, by name. Shape has none.
    """
    chosen = chosen_protocol(protocol)
    names = names_for(chosen.extraction, sequence)
    given = placed(image, mask, chosen.extraction, sequence, label, accept, check)
    outcomes = dict(map_region(given.source, given.region, sequence, chosen.extraction, names, chosen.maps))
    maps = {name: outcome.volume.to_sitk() for name, outcome in outcomes.items() if isinstance(outcome, Map)}
    if not maps:
        raise InputError(f"There is nothing to map: {list(outcomes.values())[-1]}", "check the mask and the protocol.")
    return maps
