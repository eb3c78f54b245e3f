"""Whether an image is the sequence that its column says: by its header, its file's name and its looks."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from rectal_radiomics.cohort.gate.contents import (
    columns_behind,
    file_behind,
    first_volume,
    image_name,
    percentile,
    sample_of,
    values_in,
)
from rectal_radiomics.cohort.gate.identity import source_of
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.contrast import TYPE_TIMES
from rectal_radiomics.imaging.grids import voxel_size
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.series_kinds import CALCULATED_B
from rectal_radiomics.wording import listed

TUMOUR_ADC = (400, 2500)
"""In 1e-6 mm2/s: from dense fibrosis to mucin."""

_MOVE_IT = "put each image in its own column."
_NAMES = {"t2w": r"t2wi?|^t2$", "t1w": r"t1wi?|^t1$", "adc": "adc", "dwi": "dwi"}
"""A bare T1 or T2 among other words may be a time point or a stage."""
_OWN_WORDS = {"t2w": "t2", "t1w": "t1", "adc": "adc|apparent", "dwi": "dwi|diff|trace", "dce": "dce|dyn|t1"}
_COARSER = 1.5
_DARK_FAT = 0.7
_FADED = 0.85
_FEWEST_VOXELS = 100
_TISSUE_ADC = 200
_FEWEST_HOLES = 10


def judge_role(scan: Scan, name: str) -> Iterator[Finding]:
    """By the header, or else by the file's name. The column ``image`` claims no sequence."""
    if name == "image":
        return
    for column in columns_behind(scan, name):
        file = scan.files.images.get(column)
        modality = source_of(scan, column).modality
        if modality not in ("", "MR", "OT"):
            cause = f"The {column} image has the modality {modality}, not MR"
            remedy = "give the MR series; the column image takes any modality."
            yield Finding("modality", "error", cause, remedy, file=file, sequence=name)
            return
        cause = _against_header(scan, column) or _against_name(file, column)
        if cause:
            yield doubt("wrong-sequence", cause, _MOVE_IT, sequence=name, file=file)
            return


def judge_looks(scan: Scan, name: str, sequence: str) -> Iterator[Finding]:
    """For a T2w image whose header does not say what it is, and for DCE, whose last phase is ``sequence``."""
    cause, remedy = "", _MOVE_IT
    if name == "t2w" and not source_of(scan, "t2w").sequence:
        cause = _coarser_than_diffusion(scan) or _fat_is_dark(scan) or _looks_computed(scan)
    elif name == "dce":
        cause, remedy = _fades(scan, sequence), "give the phase before contrast first, and all on one scale."
    if cause:
        yield doubt("wrong-sequence", cause, remedy, sequence=name, file=file_behind(scan, name))


def judge_times(scan: Scan, sequence: str, phase_times: Sequence[float]) -> Iterator[Finding]:
    """A numbered column says which of the protocol's phases it holds. That one file has as many is mere chance."""
    is_timed_phase = phase_times and re.fullmatch(r"(dce|sub)\d+", sequence) and sequence != "dce1"
    if is_timed_phase and "dce" in scan.image_columns and not scan.phases.times:
        scan.image(sequence, phase_times)  # It refuses any other number of phases.
        wanted = listed(f"{time:g}" for time in phase_times)
        cause = f"The DCE phases have no times, and would be taken for those at {wanted} s after contrast"
        yield doubt("untimed", cause, f"{TYPE_TIMES}.", sequence="dce", file=file_behind(scan, "dce"))


def _against_header(scan: Scan, column: str) -> str:
    source, name = source_of(scan, column), image_name(column)
    if name == "dwi" and source.unlike == CALCULATED_B.reason:
        return ""
    if source.unlike:
        return f"By its header, the {column} image is {source.unlike}"
    if source.sequence in ("", name) or {source.sequence, name} == {"t1w", "dce"}:
        return ""
    return f"By its header, the {column} image is a {source.sequence} series"


def _against_name(file: Path | None, column: str) -> str:
    if file is None:
        return ""
    stem = file.name.casefold().partition(".")[0]
    if re.search(_OWN_WORDS[image_name(column)], file.name.casefold()):
        return ""
    for other, words in _NAMES.items():
        if re.search(rf"(?<![a-z0-9])({words})(?![a-z0-9])", stem):
            return f"The {column} image is the file {file.name}, whose name says {other}"
    return ""


def _coarser_than_diffusion(scan: Scan) -> str:
    """Diffusion has the coarsest pixels of an examination, and T2w the finest."""
    for column in columns_behind(scan, "adc")[:1]:
        diffusion = first_volume(scan, column)
        if diffusion is None:
            continue
        own, other = voxel_size(scan.image("t2w").grid)[0], voxel_size(diffusion.grid)[0]
        if own > _COARSER * other:
            return f"The t2w image has pixels of {own:.2g} mm and the {column} image of {other:.2g} mm, as if swapped"
    return ""


def _fat_is_dark(scan: Scan) -> str:
    """Fat outshines all but mucin on T2w. It is dark on diffusion images, and wherever it is suppressed."""
    if not (scan.has_region("tumour") and scan.has_region("mesorectum")):
        return ""
    image = scan.image("t2w")
    tumour = sample_of(values_in(image, scan.mask("tumour", "t2w")))
    fat = sample_of(values_in(image, scan.mask("mesorectum", "t2w")))
    if min(tumour.size, fat.size) < _FEWEST_VOXELS or not 0 <= percentile(fat, 75) < _DARK_FAT * percentile(tumour, 50):
        return ""
    return "On the t2w image the mesorectal fat is much darker than the tumour, unlike T2w without fat suppression"


def _looks_computed(scan: Scan) -> str:
    """A map has coarse pixels, a tumour within the range of ADC, and zeros strewn where the fit failed."""
    image = scan.image("t2w")
    if voxel_size(image.grid)[0] < 1.1 or not scan.has_region("tumour"):
        return ""
    tumour = sample_of(values_in(image, scan.mask("tumour", "t2w")))
    if not TUMOUR_ADC[0] < percentile(tumour, 50) < TUMOUR_ADC[1]:
        return ""
    voxels = image.array
    holes = (voxels[..., 1:-1] == 0) & (voxels[..., :-2] > _TISSUE_ADC) & (voxels[..., 2:] > _TISSUE_ADC)
    if np.count_nonzero(holes) < _FEWEST_HOLES or voxels.min() < 0:
        return ""
    return "The t2w image looks like an ADC map, with coarse pixels and zeros strewn through the tissue"


def _fades(scan: Scan, last_phase: str) -> str:
    """Contrast washes out of a tumour, but never to below the signal before it."""
    if last_phase == "dce1" or not (scan.has_image("dce1") and scan.has_region("tumour")):
        return ""
    first, last = (sample_of(values_in(scan.image(each), scan.mask("tumour", each))) for each in ("dce1", last_phase))
    before, after = percentile(first, 50), percentile(last, 50)
    if first.size < _FEWEST_VOXELS or not 0 < after < _FADED * before:
        return ""
    return f"The tumour is {1 - after / before:.0%} darker in the last DCE phase than in the first, as if reversed"
