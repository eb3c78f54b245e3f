"""Where one visit's images and contours are: one row of the cohort table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class ScanFiles:
    """The files of one patient's visit, and what the user typed about them."""

    images: Mapping[str, Path]
    """t2w, t1w, adc, dwi, dce, dce1 to dceN, dwi1 to dwiN, and ``image`` from pyradiomics' batch table."""
    regions: Mapping[str, Path]
    """segmentation, tumour, mesorectum, rectum, and per image: tumour_adc, mesorectum_dce and so on."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For a region, the label value or segment name that the user chose."""
    b_values: tuple[float, ...] = ()
    dce_times: tuple[float, ...] = ()
    """Seconds."""
    align: tuple[str, ...] = ()
    """The images to align rigidly to T2w: dce, adc, t1w."""
    sagittal: Path | None = None
    """The acquired sagittal T2w, which is shown to the reader and never measured."""
    high_b: Path | None = None
    """A DWI with a higher b-value than those in ``dwi``, which is likewise only shown."""
