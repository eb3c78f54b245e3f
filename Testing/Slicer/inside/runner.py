"""Runs inside Slicer: the checks of one file in order, each with what it wrote to the console."""

import json
import runpy
import sys
import time
import traceback
from pathlib import Path
from unittest import SkipTest

import slicer

from support.slicer_driver import pause, run_and_exit

SLICERS_OWN = ("GetSliceOrientationPreset: invalid orientation preset name: Reformat",)
"""Slicer 5.12 logs this when it loads any scene with an oblique view."""


def console_errors(first):
    log = slicer.app.errorLogModel()
    entries = [(log.logEntryData(n, 2), log.logEntryDescription(n)) for n in range(first, log.logEntryCount())]
    complaints = [text for level, text in entries if level in ("Warning", "Error", "Critical", "Fatal")]
    return [text for text in complaints if not any(known in text for known in SLICERS_OWN)]


def run_checks(name, *only):
    report = {}
    for key, check in runpy.run_path(str(Path(HERE, f"{name}.py"))).items():
        if key.startswith("check_") and (not only or any(word in key for word in only)):
            outcome = report[key.removeprefix("check_")] = {"skipped": "", "failure": ""}
            first, began = slicer.app.errorLogModel().logEntryCount(), time.monotonic()
            try:
                check()
            except SkipTest as reason:
                outcome["skipped"] = str(reason)
            except Exception:
                outcome["failure"] = traceback.format_exc()
            pause(0.15)
            outcome |= {"console": console_errors(first), "seconds": round(time.monotonic() - began, 1)}
            Path(f"{name}.json").write_text(json.dumps(report, indent=1))


HERE = Path(__file__).parent
run_and_exit(lambda: run_checks(*sys.argv[1:]))
