"""A small file of every format that is read, seeded ways to damage it, and what reading it then gives."""

import gzip
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from pydicom import uid

from rectal_radiomics import InputError
from rectal_radiomics.imaging.reading import read_frames
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.writing import write_frames, write_segmentation, write_volume
from support.dicom import EPI, GRID, T2W, Study, enhanced, item, segmentation, square, structure_set, texture
from support.volumes import ball, noise

ODD_NUMBERS = (b"-1", b"0", b"nan", b"inf", b"1e308", b"1e-300", b"99999", b"2147483648", b"", b"x", b"3 3", b"1,5")
ODD_WORDS = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\xc0\x7f", b"\0\0\x80\x7f", b"\0\x80\0\x80")


@dataclass(frozen=True)
class Sample:
    """``file`` is damaged and ``given`` is read. From the byte ``checked`` on, the file is under a checksum."""

    file: Path
    given: Path
    read: Callable
    checked: int | None = None


def image(path):
    frames = read_frames(path)
    return [volume.array for volume in frames.volumes], [frames.volumes[0].grid.affine, frames.b_values, frames.times]


def contours(path):
    regions = read_regions(path, GRID)
    return [list(regions), *(mask.array for mask in regions.values())], []


def samples(folder):
    """By name."""
    volume, masks = noise(GRID), {"Tumour": ball(GRID, 4), "Mesorectum": ball(GRID, 7)}
    found = {}

    def add(name, file, read=image, *, given=None, checked=None):
        if isinstance(checked, bytes):
            checked = file.read_bytes().index(checked) + len(checked)
        found[name] = Sample(file, given or file, read, checked)

    for name, checked in {"a.nrrd": b"\n\n", "a.nii.gz": 0, "a.mha": b"LOCAL\n"}.items():
        write_volume(volume, folder / name)
        add(f"{name[2:]} compressed", folder / name, checked=checked)
    for name in ("b.nrrd", "b.nii", "b.mha"):
        write_volume(volume, folder / name, compress=False)
        add(name[2:], folder / name)
    sitk.WriteImage(volume.to_sitk(), folder / "c.mhd", True)
    add("mhd", folder / "c.mhd")
    add("zraw", folder / "c.zraw", given=folder / "c.mhd", checked=0)
    write_frames([volume, noise(GRID, 1)], folder / "dwi.nrrd", b_values=[0, 800])
    add("4D nrrd", folder / "dwi.nrrd", checked=b"\n\n")
    write_segmentation(masks, folder / "a.seg.nrrd")
    add("seg.nrrd", folder / "a.seg.nrrd", contours, checked=b"\n\n")

    study = Study(folder, vendor="philips")
    syntaxes = uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian
    for name, syntax in zip(("explicit", "implicit", "deflated", "RLE"), (*syntaxes, uid.RLELossless), strict=True):
        images = study.images("t2", **T2W, RescaleSlope=1.5, RescaleIntercept=0)
        for each in images if name == "RLE" else ():
            each.compress(syntax)
        series = study.save(images, syntax)
        add(f"DICOM {name}", sorted(series.iterdir())[1], given=series)
    b_values = [{"MRDiffusionSequence": [item(DiffusionBValue=b)]} for b in (0.0, 800.0)]
    dwi = enhanced(study.images("dwi", [texture(900), texture(300)], **EPI), b_values)
    add("DICOM enhanced", next(study.save([dwi]).iterdir()))
    images = study.images("t2", **T2W)
    seg = segmentation(images, {name: mask.array for name, mask in masks.items()})
    add("SEG", next(study.save([seg]).iterdir()), contours)
    outlines = structure_set(images, {"GTV": [square(1, 2, 9), square(2, 3, 8)], "Rectum": [square(1, 0, 12)]})
    add("RTSTRUCT", next(study.save([outlines]).iterdir()), contours)
    return found


def cut(content, random):
    return content[: random.integers(len(content))]


def flip(content, random):
    """One bit; half of the time among the first bytes, where the header is."""
    at = random.integers(random.choice([min(400, len(content)), len(content)]))
    return content[:at] + bytes([content[at] ^ 1 << random.integers(8)]) + content[at + 1 :]


def overwrite(content, random):
    """Four bytes with an extreme integer or float, or a stretch with zeros."""
    patch = (*ODD_WORDS, bytes(64))[random.integers(len(ODD_WORDS) + 1)]
    at = 2 * random.integers(min(len(content), random.choice([400, 10**6])) // 2)
    return (content[:at] + patch + content[at + len(patch) :])[: len(content)]


def edit(content, random):
    """A number in a header; in DICOM, within the room that it had. A .nii.gz is edited and then compressed again."""
    if content.startswith(b"\x1f\x8b"):
        return gzip.compress(overwrite(gzip.decompress(content), random), 1)
    numbers = list(re.finditer(rb"-?\d[\d.]*", content[:3000]))
    number, odd = numbers[random.integers(len(numbers))], ODD_NUMBERS[random.integers(len(ODD_NUMBERS))]
    if content.startswith(b"DICM", 128):
        odd = odd.ljust(len(number[0]))[: len(number[0])]
    return content[: number.start()] + odd + content[number.end() :]


DAMAGES = (cut, flip, overwrite, edit)


def outcomes(sample, damage, seeds):
    """For each seed: ``same``, ``refused``, or ``changed`` where nothing could tell. Anything else is a fault."""
    whole, right = sample.file.read_bytes(), sample.read(sample.given)
    try:
        for seed in seeds:
            spoilt = damage(whole, np.random.default_rng(seed))
            sample.file.write_bytes(spoilt)
            yield seed, _outcome(sample, right, _can_tell(sample, damage, whole, spoilt))
    finally:
        sample.file.write_bytes(whole)


def _can_tell(sample, damage, whole, spoilt):
    """A cut always shows. Other damage must where it lies under a checksum that was not made anew."""
    if damage is cut:
        return True
    if sample.checked is None or (damage is edit and sample.file.suffix == ".gz"):
        return False
    return spoilt[: sample.checked] == whole[: sample.checked]


def _outcome(sample, right, can_tell):
    try:
        values, numbers = sample.read(sample.given)
    except InputError as error:
        return "refused" if error.remedy and "\n" not in str(error) else f"an unclear refusal: {error}"
    except Exception as error:
        return f"a traceback: {error!r}"
    pairs = zip([*values, *numbers], [*right[0], *right[1]], strict=False)
    if len(values) == len(right[0]) and all(np.array_equal(found, expected) for found, expected in pairs):
        return "same"
    return "a changed number that could have been noticed" if can_tell else "changed"
