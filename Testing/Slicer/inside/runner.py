"""Runs inside Slicer: the checks of some files in order, each with what it wrote to the console."""

import faulthandler
import json
import runpy
import sys
import time
import traceback
from pathlib import Path
from unittest import SkipTest

import ctk
import slicer

from support.slicer_driver import pause, run_and_exit, screenshot

SLICERS_OWN = (
    "GetSliceOrientationPreset: invalid orientation preset name: Reformat",  # On loading any oblique view.
    "Input dataset not supported by vtkmSlice",  # From the Paint tool's brush, where VTK is built with Viskores.
    "algorithm vtkTransformPolyDataFilter",  # From that brush too, until the mouse has first moved.
    "Geometric issues were found",  # The DICOM browser's, of a series with several b-values.
)


def watch_console():
    """Returns a list that gathers warnings and errors, from Python, Qt and VTK alike."""
    log, complaints = slicer.app.errorLogModel(), []

    def added(level):
        text = log.logEntryDescription(log.logEntryCount() - 1)
        if level >= ctk.ctkErrorLogLevel.Warning and not any(known in text for known in SLICERS_OWN):
            complaints.append(text)

    assert log.connect("entryAdded(ctkErrorLogLevel::LogLevel)", added)
    return complaints


def run_checks(name, *files):
    report, complaints, defined = {}, watch_console(), {}
    for file in files:
        defined |= runpy.run_path(str(HERE / f"{file}.py"))
    for key, check in defined.items():
        if key.startswith("check_"):
            outcome = report[key.removeprefix("check_")] = {"skipped": "", "failure": ""}
            first, began = len(complaints), time.monotonic()
            try:
                check()
            except SkipTest as reason:
                outcome["skipped"] = str(reason)
            except Exception:
                outcome["failure"] = traceback.format_exc()
                screenshot(f"failed-{key}.png")
            pause(0.03)
            outcome |= {"console": complaints[first:], "seconds": round(time.monotonic() - began, 1)}
            Path(f"{name}.json").write_text(json.dumps(report, indent=1))


faulthandler.enable(2)
HERE = Path(__file__).parent
run_and_exit(lambda: run_checks(*sys.argv[1:]))
