"""Write the archive for "Install from file" in Slicer's Extensions Manager."""

import argparse
import json
import re
import stat
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NAME = "RectalRadiomics"
SLICER = "Slicer-5.12"
REVISIONS = range(34621, 35621)
"""Slicer 5.12.0 is the first, and each patch release adds up to a few dozen: 5.12.4 is 34645."""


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


def build(out: Path, *, macos: bool = False, revisions: Iterable[int] = REVISIONS) -> Path:
    """On macOS, Slicer looks only in a folder named after its exact revision, so each of those is a link to the files.

    Slicer then deletes what it unpacked in the order of the names, and fails on a link whose folder is still there.
    "Extension" comes before "Slicer.app". Windows has no such links, and no room for such long paths.
    """
    files = {
        f"lib/{SLICER}/qt-scripted-modules/{p.as_posix()}": (ROOT / NAME / p).read_bytes() for p in shipped_files()
    }
    files[f"share/{SLICER}/{NAME}.s4ext"] = description().encode()
    files[f"share/{SLICER}/{NAME}/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    out.mkdir(parents=True, exist_ok=True)
    path, root = out / f"{NAME}-{version()}-{SLICER}.zip", ""
    if macos:
        path, root = path.with_name(f"{path.stem}-macOS.zip"), f"Extension/{NAME}/"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.mkdir(NAME, 0o755)  # Slicer takes the top folder from the first entry.
        for name, content in files.items():
            archive.writestr(_entry(root + name, stat.S_IFREG), content, zipfile.ZIP_DEFLATED)
        if macos:
            for revision in revisions:
                archive.writestr(_entry(f"Slicer.app/Contents/Extensions-{revision}", stat.S_IFLNK), "../../Extension")
    return path


def _entry(name: str, kind: int) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(f"{NAME}/{name}")
    entry.create_system = 3  # Unix, whose file modes these are.
    entry.external_attr = (kind | 0o644) << 16
    return entry


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR", help="default: dist")
    parser.add_argument(
        "--macos",
        action=argparse.BooleanOptionalAction,
        default=sys.platform == "darwin",
        help="for macOS, and not for Linux and Windows (default: on a Mac)",
    )
    parser.add_argument(
        "--revision", type=int, action="append", default=[], metavar="N", help="a custom macOS build's revision"
    )
    arguments = parser.parse_args()
    print(build(arguments.out, macos=arguments.macos, revisions=sorted({*REVISIONS, *arguments.revision})))
