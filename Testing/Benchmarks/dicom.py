"""Time ``import`` beside dcm2niix and SimpleITK's series reader, on copies of the two public PROSTATEx patients.

    python Testing/Benchmarks/dicom.py [--patients 40] [--data FOLDER] [--simpleitk]

Each tool starts from the same folder, held in the file cache, and writes uncompressed volumes. The peers convert
every series; ``import`` converts those that it chooses, which here are all but 3% of the files.
dcm2niix is taken from its wheel (pip install dcm2niix), and started without Python.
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

import dcm2niix

SOURCE = Path(__file__).resolve().parents[3] / "shared" / "data" / "prostatex" / "dicom"
SIMPLEITK = """
import os, sys, SimpleITK as sitk
sitk.ProcessObject.SetGlobalWarningDisplay(False)
for folder, _, names in os.walk(sys.argv[1]):
    for uid in sitk.ImageSeriesReader.GetGDCMSeriesIDs(folder) if names else ():
        image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder, uid))
        sitk.WriteImage(image, os.path.join(sys.argv[2], uid + ".nrrd"))
"""


def copy_patients(source: Path, folder: Path, patients: int) -> int:
    """Copies with IDs and UIDs of their own, of the same length. Returns the number of files."""
    originals = sorted(source.iterdir())
    for number in range(patients):
        original = originals[number % len(originals)]
        for file in original.rglob("*.dcm"):
            content = file.read_bytes().replace(original.name.encode(), f"ProstateX-{number:04}".encode())
            copy = folder / str(number) / file.relative_to(original)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content.replace(b"1.3.6.1.4.1.14519.", f"1.3.6.1.4.1.{10_000 + number}.".encode()))
    return sum(1 for _ in folder.rglob("*.dcm"))


def seconds(command: list[str], out: Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    cpu, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=40)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, default=SOURCE, help="the folder with the PROSTATEx patients")
    parser.add_argument("--simpleitk", action="store_true", help="also time its series reader, which is slow")
    options = parser.parse_args()
    if not options.data.is_dir():
        sys.exit("This benchmark needs the public test data in ../shared/data.")
    with tempfile.TemporaryDirectory() as scratch:
        dicom, out = Path(scratch, "dicom"), Path(scratch, "out")
        files = copy_patients(options.data, dicom, options.patients)
        commands = {"import": [sys.executable, "-m", "rectal_radiomics", "import", str(dicom), "--out", str(out)]}
        commands["dcm2niix"] = [dcm2niix.bin, "-z", "n", "-f", "%i_%s", "-o", str(out), str(dicom)]
        if options.simpleitk:
            commands["SimpleITK series reader"] = [sys.executable, "-c", SIMPLEITK, str(dicom), str(out)]
        runs = {name: [] for name in commands}
        for _ in range(options.repeats):  # by turns, so that all meet the same load
            for name, command in commands.items():
                runs[name].append(seconds(command, out))
    times = {name: min(own) for name, own in runs.items()}
    print(f"{options.patients} patients, {files:,} files, {os.cpu_count()} cores\n")
    print("| Tool | Wall seconds | CPU seconds | Wall time against import |\n|---|---:|---:|---:|")
    for name, (wall, cpu) in times.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / times['import'][0]:.2f}x |")


if __name__ == "__main__":
    main()
