"""Make docs/images/patient-page.png from a synthetic patient. Needs chromium on PATH."""

import os
import subprocess
import tempfile
from pathlib import Path

import rectal_radiomics

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "patient-page.png"

with tempfile.TemporaryDirectory() as folder:
    cohort = rectal_radiomics.phantom(1, Path(folder, "patient"), seed=3, sequences="t2w").cohort
    (page,) = rectal_radiomics.predict(cohort, "demo-pcr", folder).pages.values()
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += [f"--user-data-dir={folder}", "--window-size=980,2120", f"--screenshot={PICTURE}"]
    subprocess.run(["chromium", *flags, page.as_uri()], check=True, capture_output=True)
