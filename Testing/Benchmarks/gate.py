"""The gate: its false alarms on real and synthetic patients, and its misses on seeded corruptions of both."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

import rectal_radiomics
from rectal_radiomics.imaging.reading import read_volume

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import gate_cases

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SEED = 7
ON_REAL = (
    "header_lost",
    "origin_changed",
    "another_patients_contours",
    "rows_reversed",
    "mask_inverted",
    "stray_voxel",
)


def false_alarms(first, count):
    """T2w and ADC at two visits; every fifth patient has T1w and DCE too."""
    stopped = 0
    for number in range(first, first + count):
        others = ("adc",)
        if number % 5 == 0:
            others = ("adc", "t1w", "dce")
        errors = gate_cases.errors_of(gate_cases.synthetic_patient(SEED, number, others))
        stopped += bool(errors)
        for error in errors:
            print(f"  patient {number} ({error.visit}): {error.cause}", flush=True)
    print(f"Synthetic patients {first} to {first + count - 1}: {stopped} stopped")


def real_false_alarms(data):
    with tempfile.TemporaryDirectory() as name:
        table = gate_cases.write_real_cohort(data, Path(name))
        checked = rectal_radiomics.check(table, pages=False)
    print(*checked.problems, f"Real scans: {len(checked.failed)} of {len(checked.patients)} stopped", sep="\n")


def real_patients(data):
    patients = []
    for folder in sorted((data / "ibsi/sarcoma/nifti").iterdir()):
        mask = read_volume(folder / "MR_T1_mask.nii.gz")
        image = read_volume(folder / "MR_T1_image.nii.gz")
        patients.append({"pre": {"t1w": image, "tumour": mask.with_array(mask.array > 0)}})
    return patients


def misses(patients, corruptions):
    print("| Corruption | Missed | Found as |\n|---|---|---|")
    for corruption in corruptions:
        kinds, missed = Counter(), 0
        for number, patient in enumerate(patients):
            rng = np.random.default_rng([SEED, number])
            errors = gate_cases.errors_of(gate_cases.corrupted(patient, corruption, patients[number - 1], rng))
            kinds.update({error.kind for error in errors})
            missed += not errors
        found = ", ".join(kind for kind, _ in kinds.most_common())
        print(f"| {corruption.__name__.replace('_', ' ')} | {missed} of {len(patients)} | {found} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=1000, help="sound synthetic patients")
    parser.add_argument("--first", type=int, default=0, help="the number of the first, to run them in parts")
    parser.add_argument("--corrupted", type=int, default=32, help="synthetic patients to corrupt in each way")
    parser.add_argument("--data", type=Path, default=DATA, help="the public test data")
    options = parser.parse_args()
    if options.patients:
        false_alarms(options.first, options.patients)
    if options.corrupted:
        misses([gate_cases.synthetic_patient(SEED + 1, n) for n in range(options.corrupted)], gate_cases.CORRUPTIONS)
    if options.data.is_dir():
        real_false_alarms(options.data)
        misses(real_patients(options.data), [getattr(gate_cases, name) for name in (*ON_REAL, "slice_skipped")])


if __name__ == "__main__":
    main()
