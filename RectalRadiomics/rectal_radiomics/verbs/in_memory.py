"""What ``extract_image`` and ``map_image`` share."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import SimpleITK as sitk

from rectal_radiomics.cohort.gate.acceptance import flagged_keys
from rectal_radiomics.cohort.gate.visit import judge_scan
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import Extraction, Protocol, load_protocol, protocol_from, shipped_protocols
from rectal_radiomics.features.registry import added_classes
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding, refuse_everyone, stops
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume


def chosen_protocol(protocol: StrPath | Mapping[str, Any]) -> Protocol:
    """Programs call in a loop, and reading a protocol takes as long as measuring a small tumour. A file may change."""
    if isinstance(protocol, Mapping):
        return _from_content(pickle.dumps(dict(protocol)), *added_classes())
    if protocol in shipped_protocols():
        return _shipped(protocol)
    return load_protocol(protocol)


_shipped = cache(load_protocol)


@lru_cache(maxsize=8)
def _from_content(pickled: bytes, *classes: str) -> Protocol:
    """The classes are part of the key, since a set that lists none takes them all."""
    return protocol_from(pickle.loads(pickled), "parameters", "The protocol")


def names_for(extraction: Extraction, sequence: str) -> set[str]:
    names = set(extraction.feature_names(sequence))
    if not names:
        raise InputError(f"The protocol takes no features from '{sequence}'", "choose another sequence or protocol.")
    return names


@dataclass(frozen=True)
class Placed:
    """An image, and its region on the same grid."""

    source: Source
    region: Volume
    findings: tuple[Finding, ...]


def placed(
    image: sitk.Image,
    mask: sitk.Image,
    extraction: Extraction,
    sequence: str,
    label: int | None,
    accept: str | Sequence[str],
    check: bool,
) -> Placed:
    """Read as files are, and refused where the gate would stop them."""
    labels = {}
    if label is not None:
        labels["tumour"] = str(label)
    # Only ADC is read by rules of its own, which settle its unit.
    column = "adc" if sequence == "adc" else "image"
    scan = Scan.from_sitk({column: _with_slices(image)}, {"tumour": _with_slices(mask)}, labels=labels)
    findings = []
    if check:
        # The visit is unknown. After treatment a region may be empty.
        findings = judge_scan(scan, "post", accepted=flagged_keys(accept, [""]).get("", ()))
    if stops(findings):
        refuse_everyone(findings)
    source = Source(scan.image(column), extraction.axes == "patient")
    return Placed(source, scan.mask("tumour", column), tuple(replace(each, visit="") for each in findings))


def _with_slices(image: sitk.Image) -> sitk.Image:
    """A 2D image becomes one slice, 1 mm thick."""
    if isinstance(image, sitk.Image) and image.GetDimension() == 2:
        return sitk.JoinSeries(image)
    return image
