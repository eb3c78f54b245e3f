"""Record R's statistics in statistics.json, so that the tests need no R.

Needs ../shared/data, and R with pROC, rms, survival, psych, metafor, riskRegression and jsonlite.
From the repository's root:

    PYTHONPATH=Testing python Testing/references/record_statistics.py
"""

import subprocess
import tempfile
from pathlib import Path

from support.reference_cases import CASES, REFERENCES, reference_case

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in CASES[1:]:
            case = reference_case(name, REFERENCES.parents[2] / "shared" / "data")
            case.to_csv(Path(folder) / f"{name}.csv", index=False)
        subprocess.run(["Rscript", "statistics.R", folder], cwd=REFERENCES, check=True)
