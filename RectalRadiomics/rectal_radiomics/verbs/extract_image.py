"""Features of one image and one mask that a program holds in memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import SimpleITK as sitk

from rectal_radiomics.features.extraction import PatientFeatures, check_engine, measure_region
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, Extraction
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding
from rectal_radiomics.verbs.in_memory import chosen_protocol, names_for, placed


@dataclass(frozen=True, eq=False)
class ImageFeatures(Mapping[str, float]):
    """A mapping from pyradiomics' names, such as ``original_glcm_Contrast``, to values.

    Attributes:
        features: The same as a plain dictionary. A value that cannot be computed is NaN.
        reasons: Why, for each NaN.
        findings: Warnings and notes on the image and mask.
        extraction: The protocol's settings.
    """

    features: dict[str, float]
    reasons: dict[str, str]
    findings: tuple[Finding, ...]
    extraction: Extraction = field(repr=False)

    @property
    def fingerprint(self) -> str:
        """That of the protocol, as features tables and models carry it."""
        return self.extraction.fingerprint

    def __getitem__(self, name: str) -> float:
        return self.features[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)


def extract_image(
    image: sitk.Image,
    mask: sitk.Image,
    protocol: StrPath | Mapping[str, Any] = DEFAULT_PROTOCOL,
    *,
    sequence: str = "t2w",
    label: int | None = None,
    accept: str | Sequence[str] = (),
    check: bool = True,
    engine: str = "builtin",
) -> ImageFeatures:
    """The features of one region on one image, equal to those that ``extract`` gives for the same files.

    Args:
        image: A 3D image, or a 2D one, which counts as one slice.
        mask: The region. It may lie on another grid, as it meets the image in patient space.
        protocol: A shipped protocol's name, a protocol or pyradiomics parameter file, or such a file's content.
        sequence: What the image is, which chooses among the protocol's sets: ``t2w``, ``t1w``, ``adc``, ``dwi``,
            ``image``, or a DCE phase such as ``dce2``.
        label: The mask's value for the region; needed only where it has several.
        accept: The keys of findings that you have looked at, such as ``stray``.
        check: Whether to judge the image and mask as ``extract`` does. Turn it off for test patterns, and for images
            that have been judged already.
        engine: ``builtin`` or ``pyradiomics``.

    Returns:
        The values by name.
    """
    extraction = chosen_protocol(protocol).extraction
    check_engine(extraction, engine)
    names = names_for(extraction, sequence)
    given = placed(image, mask, extraction, sequence, label, accept, check)
    found = PatientFeatures.of(measure_region(given.source, given.region, sequence, extraction, names, engine))
    return ImageFeatures(found.values, found.reasons, given.findings, extraction)
