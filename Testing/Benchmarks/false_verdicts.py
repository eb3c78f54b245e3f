"""How often a report answers "Yes" when the features and the tumour volume are noise.

python Testing/Benchmarks/false_verdicts.py [COHORTS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from rectal_radiomics import train

PATIENTS = 150
FEATURES = [f"pre_tumour_{sequence}_original_glcm_F{number}" for sequence in ("t2w", "adc") for number in range(50)]
QUESTIONS = ("predict the outcome", "add to clinical data", "add to tumour volume", "add to T2w alone")
SCENARIOS = (("standard", 0), ("response", 0), ("standard", 1))


def answers(folder: Path, recipe: str, marker_effect: float, seed: int) -> list[bool]:
    random = np.random.default_rng(seed)
    marker = random.normal(size=PATIENTS)
    columns = {
        "patient": [f"P{number}" for number in range(PATIENTS)],
        "pcr": (random.random(PATIENTS) < expit(marker_effect * marker - 1)).astype(int),
        "marker": marker,
        "pre_tumour_volume_ml": random.lognormal(3, 0.5, PATIENTS),
        **{name: random.normal(size=PATIENTS) for name in FEATURES},
    }
    pd.DataFrame(columns).to_csv(table := folder / "noise.csv", index=False)
    study = train(table, folder / "out", outcome="pcr", clinical="marker", recipe=recipe, split="none", seed=seed)
    return [f"{question}? Yes" in study.summary for question in QUESTIONS]


def main(cohorts: int) -> None:
    print(f"| Recipe | Clinical marker | {' | '.join(f'“Yes” to {question}' for question in QUESTIONS)} |")
    print("|---" * (2 + len(QUESTIONS)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for recipe, effect in SCENARIOS:
            counts = np.sum([answers(Path(folder), recipe, effect, seed) for seed in range(cohorts)], axis=0)
            cells = " | ".join(f"{count} of {cohorts}" for count in counts)
            print(f"| `{recipe}` | {'real' if effect else 'noise'} | {cells} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
