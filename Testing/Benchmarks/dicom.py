"""Time ``import`` beside dcm2niix and SimpleITK's series reader, on copies of the two public PROSTATEx patients.

    python Testing/Benchmarks/dicom.py [--patients 40]

Each tool starts from the same folder, held in the file cache, and writes uncompressed volumes. The peers convert
every series; ``import`` converts those that it chooses, which here are five in six of the files.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3] / "shared" / "data" / "prostatex" / "dicom"
SIMPLEITK = """
import os, sys, SimpleITK as sitk
sitk.ProcessObject.SetGlobalWarningDisplay(False)
for folder, _, names in os.walk(sys.argv[1]):
    for uid in sitk.ImageSeriesReader.GetGDCMSeriesIDs(folder) if names else ():
        image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder, uid))
        sitk.WriteImage(image, os.path.join(sys.argv[2], uid + ".nrrd"))
"""


def copy_patients(folder: Path, patients: int) -> int:
    """Copies with IDs and UIDs of their own, of the same length. Returns the number of files."""
    originals = sorted(SOURCE.iterdir())
    for number in range(patients):
        original = originals[number % len(originals)]
        for file in original.rglob("*.dcm"):
            content = file.read_bytes().replace(original.name.encode(), f"ProstateX-{number:04}".encode())
            copy = folder / str(number) / file.relative_to(original)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content.replace(b"1.3.6.1.4.1.14519.", f"1.3.6.1.4.1.{10_000 + number}.".encode()))
    return sum(1 for _ in folder.rglob("*.dcm"))


def seconds(command: list[str], out: Path, repeats: int) -> tuple[float, float]:
    """Wall and CPU seconds of the quickest run. A slow tool runs once."""
    runs: list[tuple[float, float]] = []
    while len(runs) < repeats and sum(wall for wall, _ in runs) < 25:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        runs.append((time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu))
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    if not SOURCE.is_dir():
        sys.exit("This benchmark needs the public test data in ../shared/data.")
    with tempfile.TemporaryDirectory() as scratch:
        dicom, out = Path(scratch, "dicom"), Path(scratch, "out")
        files = copy_patients(dicom, options.patients)
        commands = {"import": [sys.executable, "-m", "rectal_radiomics", "import", str(dicom), "--out", str(out)]}
        if shutil.which("dcm2niix"):
            commands["dcm2niix"] = ["dcm2niix", "-z", "n", "-f", "%i_%s", "-o", str(out), str(dicom)]
        commands["SimpleITK series reader"] = [sys.executable, "-c", SIMPLEITK, str(dicom), str(out)]
        times = {name: seconds(command, out, options.repeats) for name, command in commands.items()}
    print(f"{options.patients} patients, {files:,} files, {os.cpu_count()} cores\n")
    print("| Tool | Wall seconds | CPU seconds | Wall time against import |\n|---|---:|---:|---:|")
    for name, (wall, cpu) in times.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / times['import'][0]:.2f}x |")


if __name__ == "__main__":
    main()
