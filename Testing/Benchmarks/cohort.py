"""``extract`` on a two-visit synthetic cohort: gain from cores, memory, and the cost of an unchanged rerun."""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

import rectal_radiomics


def measure(cohort, out, jobs):
    """Wall seconds, and the peak of the summed resident memory of the command and its workers, in MB."""
    command = [sys.executable, "-m", "rectal_radiomics", "extract", cohort, "--out", out, "--jobs", str(jobs)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, psutil.TimeoutExpired):
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
            process.wait(0.25)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=200)
    parser.add_argument("--cohort", type=Path, help="a cohort.csv from an earlier phantom run, to save making one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cohort = options.cohort or folder / "cohort.csv"
        if not options.cohort:
            rectal_radiomics.phantom(options.patients, folder, seed=11, sequences=("t2w", "adc"))
        lines = cohort.read_text().splitlines(keepends=True)
        (tenth := cohort.with_name("tenth.csv")).write_text("".join(lines[: 1 + 2 * (options.patients // 10)]))
        small = measure(tenth, folder / "tenth-features.csv", 2)
        one, two = (measure(cohort, folder / f"features-{jobs}.csv", jobs) for jobs in (1, 2))
        again = measure(cohort, folder / "features-2.csv", 2)
        assert (folder / "features-1.csv").read_bytes() == (folder / "features-2.csv").read_bytes()
    print("| Run | Seconds | Peak MB | Ratio |\n|---|---|---|---|")
    print(f"| {options.patients} patients, one core | {one[0]:.1f} | {one[1]:.0f} | |")
    print(f"| {options.patients} patients, two cores | {two[0]:.1f} | {two[1]:.0f} | {one[0] / two[0]:.2f}× as fast |")
    print(f"| {options.patients // 10} patients, two cores | {small[0]:.1f} | {small[1]:.0f} | |")
    print(f"| Unchanged rerun | {again[0]:.1f} | {again[1]:.0f} | {again[0] / two[0]:.1%} of the two-core run |")


if __name__ == "__main__":
    main()
