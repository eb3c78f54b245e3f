"""The files of an nnU-Net v2 data set."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from rectal_radiomics.cohort.gate.passing import NamedVisit
from rectal_radiomics.files import write_text
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.writing import write_label_map
from rectal_radiomics.nnunet.channels import channel_images, write_channels

FOLDS = 5


def write_case(scan: Scan, name: str, folder: Path, sequences: Sequence[str], regions: Sequence[str]) -> list[Finding]:
    """Write one visit's channels and labels, or say why it cannot be learnt from."""
    images, masks = channel_images(scan, sequences), {}
    for region in regions:
        if not scan.has_region(region):
            cause = f"The {region} is not contoured, and would be learnt as background"
            return [Finding("missing", "error", cause, "contour it, or leave it out of --regions.")]
        masks[region] = images[0].with_array(carry_mask(scan.mask(region, sequences[0]), images[0].grid).array)
    write_channels(images, folder / "imagesTr", name)
    write_label_map(masks, regions, folder / "labelsTr" / f"{name}.nii.gz")
    return []


def write_description(folder: Path, sequences: Sequence[str], regions: Sequence[str], cases: int) -> None:
    description = {
        "channel_names": dict(enumerate(sequences)),
        "labels": {name: value for value, name in enumerate(("background", *regions))},
        "numTraining": cases,
        "file_ending": ".nii.gz",
    }
    write_text(folder / "dataset.json", json.dumps(description, indent=1) + "\n")


def assign_folds(cases: Sequence[NamedVisit]) -> dict[str, int]:
    """Each case's fold. nnU-Net's own split would test a patient's second visit on a network that saw the first."""
    patients = list(dict.fromkeys(case.patient.id for case in cases))
    folds = dict(zip(patients, np.random.default_rng(0).permutation(len(patients)) % FOLDS, strict=True))
    return {case.name: int(folds[case.patient.id]) for case in cases}


def write_splits(folder: Path, folds: Mapping[str, int]) -> None:
    splits = []
    for held_out in range(FOLDS):
        training = [case for case, fold in folds.items() if fold != held_out]
        validation = [case for case, fold in folds.items() if fold == held_out]
        splits.append({"train": training, "val": validation})
    write_text(folder / "splits_final.json", json.dumps(splits, indent=1) + "\n")
