"""The cross-validated LASSO beside R's cv.glmnet, in CPU seconds on one thread.

    python Testing/Benchmarks/lasso.py

Both get the same table and the same five folds, and choose among the same 100 lambdas. Each time is the best of five
runs after a first. Needs ../shared/data, and R with glmnet and jsonlite.
"""

import sys
import time
import timeit
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from rectal_radiomics.training.statistics.folds import draw_folds
from rectal_radiomics.training.statistics.lasso.choice import cross_validated_lasso
from support.glmnet import SHARED_TABLES, glmnet
from support.study_tables import REAL_TABLES, real_table, simulated


def compare(name, x, y):
    folds = draw_folds(y, np.arange(len(y)), 5, 1, seed=0)
    path = cross_validated_lasso(x, y, folds).path
    ours = min(timeit.repeat(lambda: cross_validated_lasso(x, y, folds), timer=time.process_time, repeat=5, number=1))
    theirs = glmnet("time", x, y, np.ones(len(y)), folds)
    print(
        f"| {name} | {len(y)} x {x.shape[1]:,} | {theirs['seconds']:.3f} | {ours:.3f} | "
        f"{theirs['seconds'] / ours:.1f}x | {theirs['lambda']:.4f} | {path.lambdas[path.chosen]:.4f} |"
    )


if __name__ == "__main__":
    threadpool_limits(1)
    print("| Table | Size | cv.glmnet (s) | Ours (s) | Speed | cv.glmnet's lambda | Our lambda |")
    print("|---|---|---|---|---|---|---|")
    for table in REAL_TABLES:
        compare(table, *real_table(SHARED_TABLES / f"{table}.csv.gz"))
    compare("Simulated", *simulated("few", 200, 5000, seed=0))
