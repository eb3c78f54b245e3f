"""Damage a file of every format in many seeded ways, and count what reading it gives. For Linux and macOS.

    python Testing/Benchmarks/fuzzing.py [--seeds 500]

The process may take 3 GB of address space, and one reading 5 CPU seconds. The exit status is 1 after any fault.
"""

import argparse
import resource
import signal
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.fuzzing import DAMAGES, outcomes, samples

EXPECTED = ("same", "refused", "changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=500, help="for each format and kind of damage")
    seeds = range(parser.parse_args().seeds)
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
    warnings.simplefilter("error", RuntimeWarning)
    faults, slowest = [], 0.0
    print("| File | Same | Refused | Changed, where nothing could tell | Faults |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, sample in samples(Path(folder)).items():
            counts: Counter[str] = Counter()
            for damage in DAMAGES:
                start = time.process_time()
                for seed, outcome in outcomes(sample, damage, seeds):
                    signal.setitimer(signal.ITIMER_PROF, 5)  # which ends the process
                    slowest, start = max(slowest, time.process_time() - start), time.process_time()
                    counts[outcome if outcome in EXPECTED else "fault"] += 1
                    if outcome not in EXPECTED:
                        faults.append(f"{name}, {damage.__name__}, seed {seed}: {outcome}")
            print(f"| {name} | {' | '.join(str(counts[each]) for each in (*EXPECTED, 'fault'))} |", flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"\nThe slowest reading took {slowest:.2f} CPU seconds.", *faults, sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
