"""Write the archive for "Install from file" in Slicer's Extensions Manager, for Linux, Windows and macOS alike."""

import argparse
import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAME = "RectalRadiomics"
SLICER = "Slicer-5.12"
REVISIONS = (34621, 34624, 34625, 34627)
"""Slicer 5.12.0 to 5.12.3. On macOS it looks only in a folder named after its exact revision."""


def shipped_files() -> list[Path]:
    """Relative to the module's folder."""
    module = ROOT / NAME
    found = [module / f"{NAME}.py", *module.glob("*/**/*")]
    paths = [path.relative_to(module) for path in found if path.is_file() and path.suffix != ".pyc"]
    return sorted(path for path in paths if not any(part.startswith(".") for part in path.parts))


def description() -> str:
    """The .s4ext file, from the values that a CMake build would use."""
    cmake = dict(
        re.findall(r'set\(EXTENSION_(\w+) "([^"$]*)"\)', (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))
    )
    entry = json.loads((ROOT / f"{NAME}.json").read_text(encoding="utf-8"))
    fields = {"scm": "git", "scmurl": entry["scm_url"], "scmrevision": version(), "category": entry["category"]}
    fields |= {key.lower(): value for key, value in cmake.items()} | {"build_subdirectory": ".", "enabled": "1"}
    return "".join(f"{key} {value}\n" for key, value in fields.items() if value)


def version() -> str:
    source = (ROOT / NAME / "rectal_radiomics" / "__init__.py").read_text(encoding="utf-8")
    return re.findall(r'__version__ = "(.+)"', source)[0]


def build(out: Path, revisions: Sequence[int] = REVISIONS) -> Path:
    files = {
        f"lib/{SLICER}/qt-scripted-modules/{p.as_posix()}": (ROOT / NAME / p).read_bytes() for p in shipped_files()
    }
    files[f"share/{SLICER}/{NAME}.s4ext"] = description().encode()
    files[f"share/{SLICER}/{NAME}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    roots = ["", *(f"Slicer.app/Contents/Extensions-{revision}/{NAME}/" for revision in revisions)]
    out.mkdir(parents=True, exist_ok=True)
    path = out / f"{NAME}-{version()}-{SLICER}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir(NAME, 0o755)  # Slicer takes the top folder from the first entry.
        for root in roots:
            for name, content in files.items():
                entry = zipfile.ZipInfo(f"{NAME}/{root}{name}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    parser.add_argument(
        "--revision", type=int, action="append", metavar="N", help="a newer Slicer's revision (Help > About), for macOS"
    )
    arguments = parser.parse_args()
    print(build(arguments.out, sorted({*REVISIONS, *(arguments.revision or ())})))
