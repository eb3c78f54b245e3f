"""The files of an nnU-Net v2 data set."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rectal_radiomics.cohort.gate.visit import judge_scan
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.findings import Finding, stops
from rectal_radiomics.imaging.grids import carry_mask
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.writing import write_volume
from rectal_radiomics.nnunet.channels import channel_images, write_channels

FOLDS = 5


@dataclass(frozen=True)
class Case:
    """One visit, under a name that says nothing of the patient."""

    name: str
    patient: Patient
    visit: str


def write_case(case: Case, folder: Path, sequences: Sequence[str], regions: Sequence[str]) -> list[Finding]:
    """The gate's findings. The case is written only if none of them is an error."""
    scan = Scan(case.patient.visits[case.visit])
    findings = judge_scan(scan, case.visit, case.patient.id, case.patient.accepted.get(case.visit, ()))
    if stops(findings):
        return findings
    images = channel_images(scan, sequences)
    labels = np.zeros(images[0].grid.shape, np.uint8)
    for region in ("mesorectum", "rectum", "tumour"):  # Where they overlap, the innermost is last.
        if region not in regions:
            continue
        if not scan.has_region(region):
            cause = f"The {region} is not contoured, and would be learnt as background"
            raise InputError(cause, "contour it, or leave it out of --regions.", kind="missing")
        labels[carry_mask(scan.mask(region, sequences[0]), images[0].grid).array] = 1 + regions.index(region)
    write_channels(images, folder / "imagesTr", case.name)
    write_volume(images[0].with_array(labels), folder / "labelsTr" / f"{case.name}.nii.gz")
    return findings


def write_description(folder: Path, sequences: Sequence[str], regions: Sequence[str], cases: int) -> None:
    description = {
        "channel_names": dict(enumerate(sequences)),
        "labels": {name: value for value, name in enumerate(("background", *regions))},
        "numTraining": cases,
        "file_ending": ".nii.gz",
    }
    write_text(folder / "dataset.json", json.dumps(description, indent=1) + "\n")


def assign_folds(cases: Sequence[Case]) -> dict[str, int]:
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
