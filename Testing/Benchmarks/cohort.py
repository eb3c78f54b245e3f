"""``extract`` and ``check`` on a two-visit synthetic cohort: cores, memory, a rerun, and what the gate costs."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import rectal_radiomics
from rectal_radiomics.cohort.gate.patient import approved_scans, inspect_patient
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.patient_result import measure_patient, staging_of
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, load_protocol


@dataclass(frozen=True)
class Cost:
    """Of a command with its workers."""

    wall: float
    cpu: float
    peak_mb: float


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(*arguments):
    start, cpu, peak = time.perf_counter(), cpu_of_children(), 0
    command = [sys.executable, "-m", "rectal_radiomics", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, psutil.TimeoutExpired):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children(recursive=True)]))
            process.wait(0.25)
    assert process.returncode == 0
    return Cost(time.perf_counter() - start, cpu_of_children() - cpu, peak / 2**20)


def gate_cost(cohort, count=20):
    """CPU milliseconds a patient for reading and features, with and without the gate, taken in turns."""
    extraction = load_protocol(DEFAULT_PROTOCOL).extraction
    seconds = {"features": 0.0, "with the gate": 0.0, "measurements": 0.0}
    first, *patients = read_cohort(cohort).patients[: count + 1]
    measure_patient(first.scans(), extraction, "builtin", staging=staging_of(first.scans()))  # Loads the libraries.
    for patient in patients:
        for step in seconds:
            start = time.process_time()
            if step != "measurements":
                scans = approved_scans(patient)
                if step == "with the gate":
                    inspect_patient(patient, scans, Scope(extraction))
                measure_patient(scans, extraction, "builtin")
            else:
                staging_of(scans)
            seconds[step] += time.process_time() - start
    print(*(f"{step}: {1000 * total / len(patients):.0f} ms" for step, total in seconds.items()), sep="; ")
    added = seconds["with the gate"] - seconds["features"]
    whole = seconds["features"] + seconds["measurements"]
    print(f"The gate adds {added / seconds['features']:.1%} to the features, and {added / whole:.1%} to all of extract")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=100)
    parser.add_argument("--cohort", type=Path, help="a cohort.csv from an earlier phantom run, to save making one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cohort = options.cohort or folder / "cohort.csv"
        if not options.cohort:
            rectal_radiomics.phantom(options.patients, folder, seed=11, sequences=("t2w", "adc"))
        costs = {
            "`check`, two cores": measure("check", cohort, "--out", folder / "check", "--jobs", 2),
            "`extract`, one core": measure("extract", cohort, "--out", folder / "one.csv", "--jobs", 1),
            "`extract`, two cores": measure("extract", cohort, "--out", folder / "two.csv", "--jobs", 2),
            "`extract`, unchanged rerun": measure("extract", cohort, "--out", folder / "two.csv", "--jobs", 2),
        }
        assert (folder / "one.csv").read_bytes() == (folder / "two.csv").read_bytes()
        print("| Run | Wall seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
        for title, cost in costs.items():
            print(f"| {title} | {cost.wall:.1f} | {cost.cpu:.1f} | {cost.peak_mb:.0f} |")
        gate_cost(cohort)


if __name__ == "__main__":
    main()
