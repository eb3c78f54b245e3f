"""How good, how honest and how fast training is.

    python Testing/Benchmarks/training.py [accuracy] [speed] [--tables FILE ...] [--repeats N]

accuracy     `standard` and cv.glmnet (lambda.min, five inner folds) on the same 5 x 5 outer folds of real tables, which
             have the columns ID and Target. Needs ../shared/data, and R with glmnet and jsonlite.
speed        The train command, with its validation and report, on 200 x 5,000.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from rectal_radiomics.training.fitting.recipe import load_recipe
from rectal_radiomics.training.statistics.calibration import brier
from rectal_radiomics.training.statistics.discrimination import auc
from rectal_radiomics.training.statistics.folds import draw_folds
from support.benchmark_tables import heading, row
from support.glmnet import SHARED_TABLES, glmnet
from support.study_tables import REAL_TABLES, feature_frame, probabilities, real_table, saved, simulated

STANDARD = load_recipe("standard")


def held_out(recipe, x, y, folds):
    fits = [[probabilities(recipe, x, y, repeat != fold) for fold in range(5)] for repeat in folds]
    return np.take_along_axis(np.array(fits), folds[:, None], axis=1)[:, 0]


def accuracy(options):
    heading("Table", "Size", "cv.glmnet AUC", "standard AUC", "cv.glmnet Brier", "standard Brier")
    figures = []
    for path in options.tables:
        x, y = real_table(path)
        folds = draw_folds(y, np.arange(len(y)), 5, options.repeats, seed=0)
        both = np.array(glmnet("predict", x, y, np.ones(len(y)), folds)), held_out(STANDARD, x, y, folds)
        figures.append([*(auc(y, p, folds) for p in both), *(brier(y, p) for p in both)])
        row(path.name.split(".")[0], f"{len(y)} x {x.shape[1]:,}", *figures[-1])
    row("Mean", "", *np.mean(figures, axis=0))


def speed(_):
    heading("train on 200 x 5,000", "CPU seconds", "Peak memory (MB)")
    x, y = simulated("few", 200, 5000, seed=0)
    frame = feature_frame(x, y).join(feature_frame(x[:, 2500:], y, "pre_tumour_adc").iloc[:, 2:])
    with tempfile.TemporaryDirectory() as folder:
        table = saved(frame.drop(columns=frame.columns[2502:5002]), Path(folder))
        command = [sys.executable, "-m", "rectal_radiomics", "train", table, "--outcome", "pcr", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    row("T2w and ADC, under standard", f"{used.ru_utime + used.ru_stime:.0f}", used.ru_maxrss // 1024)


if __name__ == "__main__":
    # Speed comes first, while train is the only child process that has used anything.
    parts = {"speed": speed, "accuracy": accuracy}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--tables", nargs="+", type=Path, default=[SHARED_TABLES / f"{t}.csv.gz" for t in REAL_TABLES])
    parser.add_argument("--repeats", type=int, default=5)
    chosen = parser.parse_args()
    threadpool_limits(1)
    for part in sorted(chosen.parts, key=list(parts).index):
        parts[part](chosen)
