"""How well a model recognises patients, and how many scans adapt it to a scanner.

    python Testing/Benchmarks/tables.py [adapting] [recognising --tables FILE ...]

adapting     Simulated. A `standard` model of 300 patients by 100 features, adapted from a few scans of a scanner that
             shifts and stretches every feature, against the same model on those patients' unshifted features.
recognising  Real tables with the columns ID and Target. Half of each is fingerprinted, and all of it looked up.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from rectal_radiomics import train
from rectal_radiomics.models.scorer import Scorer, signature_scores
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.fingerprints import MOST_COLUMNS, fingerprint, recognised
from rectal_radiomics.tables.sites import Site
from rectal_radiomics.training.data.copies import same_people
from rectal_radiomics.training.fitting.harmonisation import adapted_model
from support.study_tables import feature_frame, simulated

SCANS = (5, 10, 20, 30, 50, 100)
TRAINING, TESTED, SCANNERS = 300, 1000, 20


def scored(model, x, columns):
    (term,) = model.signatures
    raw = x[:, [columns.index(feature.column) for feature in term.features]]
    scores = signature_scores(term, raw, np.full(len(x), "new"))
    return Scorer.of(model).predict([scores[:, None]], np.zeros(len(x))).probability


def adapting_one(truth, seed):
    x, y = simulated(truth, TRAINING + TESTED + 2000, 100, seed)
    frame, random = feature_frame(x[:TRAINING], y[:TRAINING]), np.random.default_rng(seed)
    columns = list(frame.columns[2:])
    with tempfile.TemporaryDirectory() as folder:
        model = load_model(train(frame, folder, outcome="pcr").model_path)
    tested, pool = slice(TRAINING, TRAINING + TESTED), np.arange(TRAINING + TESTED, len(x))
    at_home = scored(model, x[tested], columns)
    for _ in range(SCANNERS):
        shift, stretch = random.normal(0, 1, 100) + random.normal(), np.exp(random.normal(0, 0.2, 100))
        moved = x.mean(axis=0) + (x - x.mean(axis=0)) * stretch + shift * x.std(axis=0)
        models = {0: model}
        for scans in SCANS:
            models[scans] = adapted_model(model, Site(name="new"), moved[random.choice(pool, scans, False)], columns)
        for scans, each in models.items():
            found = scored(each, moved[tested], columns)
            lost = roc_auc_score(y[tested], at_home) - roc_auc_score(y[tested], found)
            yield {"scans": scans, "error": np.abs(found - at_home).mean(), "auc_lost": lost}


def adapting():
    rows = [
        row for seed, truth in enumerate(("families", "independent", "families")) for row in adapting_one(truth, seed)
    ]
    by_scans = pd.DataFrame(rows).groupby("scans")
    print(by_scans.mean().assign(error_in_worst_tenth=by_scans["error"].quantile(0.9)).round(3))


def recognising(tables):
    for path in tables:
        features = pd.read_csv(path).drop(columns=["ID", "Target"]).astype(float)
        ids, half = list(map(str, range(len(features)))), len(features) // 2
        chosen = features.sample(MOST_COLUMNS, axis=1, random_state=0)
        bands = fingerprint(ids[:half], {name: chosen[name].to_numpy()[:half] for name in chosen}, {})
        print(path.name, f"{len(ids)} patients; one person: {same_people(ids, features.to_numpy())}")
        for digits in (17, 4, 3):
            rounded = chosen.map(lambda value, digits=digits: float(f"{value:.{digits}g}"))
            found = recognised(bands, ids, {name: rounded[name].to_numpy() for name in rounded})
            print(f"  {digits} digits: {found[:half].sum()} of {half} found, {found[half:].sum()} strangers taken")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="+", choices=("adapting", "recognising"))
    parser.add_argument("--tables", nargs="*", type=Path, default=[])
    arguments = parser.parse_args()
    if "adapting" in arguments.parts:
        adapting()
    if "recognising" in arguments.parts:
        recognising(arguments.tables)
