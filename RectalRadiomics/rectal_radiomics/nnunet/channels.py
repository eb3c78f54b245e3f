"""A visit's images as a network's input channels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import canonical, resample
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.lists import split_names

SEQUENCES = ("t2w", "t1w", "adc", "dce1", "dce2")


def chosen_sequences(names: str | Sequence[str]) -> tuple[str, ...]:
    chosen = [name.casefold() for name in split_names(names)]
    if not chosen or not set(chosen) <= set(SEQUENCES):
        raise InputError(f"'{', '.join(chosen)}' cannot be the channels", f"choose from {', '.join(SEQUENCES)}.")
    return tuple(chosen)


def channel_images(scan: Scan, sequences: Sequence[str]) -> list[Volume]:
    """All on the first one's grid. nnU-Net takes arrays as they lie, so every file is turned the same way."""
    for sequence in sequences:
        if not scan.has_image(sequence):
            raise InputError(f"There is no {sequence} image", "add it to the cohort table.", kind="missing")
    grid = canonical(scan.image(sequences[0])).grid
    images = [resample(canonical(scan.image(sequence)), grid) for sequence in sequences]
    return [image.with_array(np.nan_to_num(image.array.astype(np.float32), posinf=0, neginf=0)) for image in images]


def write_channels(images: Sequence[Volume], folder: Path, case: str, ending: str = ".nii.gz") -> list[Path]:
    """Under the names that nnU-Net expects."""
    paths = [folder / f"{case}_{number:04d}{ending}" for number in range(len(images))]
    for image, path in zip(images, paths, strict=True):
        write_volume(image, path)
    return paths
