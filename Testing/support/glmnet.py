"""R's glmnet, and its recorded values, which let the tests run without R.

To record them again, with glmnet, jsonlite and ../shared/data, run ``python -m support.glmnet`` in the Testing folder.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from support.study_tables import REAL_TABLES, real_table, simulated

REFERENCES = Path(__file__).resolve().parents[1] / "references"
RECORD = REFERENCES / "glmnet.json"
SHARED_TABLES = REFERENCES.parents[2] / "shared" / "data" / "radmlbench"


def case(name):
    """Features, outcomes, uneven weights and one division into five folds."""
    x, y = simulated("few", 90, 120, 0) if name == "simulated" else real_table(SHARED_TABLES / f"{name}.csv.gz")
    folds = np.empty((1, len(y)), dtype=int)
    folds[0, np.argsort(y, kind="stable")] = np.arange(len(y)) % 5
    return x, y, 1.0 + np.arange(len(y)) % 3, folds


def glmnet(task, x, y, weights, folds):
    header = ["y", "w", *(f"fold{k}" for k in range(len(folds))), *(f"x{k}" for k in range(x.shape[1]))]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        np.savetxt(
            table, np.column_stack([y, weights, folds.T, x]), delimiter=",", header=",".join(header), comments=""
        )
        command = ["Rscript", REFERENCES / "glmnet.R", task, table]
        return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


if __name__ == "__main__":
    lines = (f'"{name}": {json.dumps(glmnet("record", *case(name)))}' for name in ("simulated", *REAL_TABLES))
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
