"""What ships in the Slicer extension, by CMake and by the archive."""

import ast
import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODULE = ROOT / "RectalRadiomics"
MODULES = "lib/Slicer-5.12/qt-scripted-modules/"


@pytest.fixture(scope="module")
def tree():
    """Every file of the module but the build's own, and caches."""
    paths = {path.relative_to(MODULE).as_posix() for path in MODULE.rglob("*") if path.is_file()}
    return {path for path in paths if "__pycache__" not in path} - {"CMakeLists.txt", "files.cmake"}


def built(folder, *flags):
    command = [sys.executable, ROOT / "scripts/build_extension.py", "--out", folder, *flags]
    return zipfile.ZipFile(subprocess.check_output(command, text=True).strip())


def test_cmake_lists_the_whole_tree(tree, tmp_path):
    if not shutil.which("cmake"):
        pytest.skip("CMake is not installed")
    listing = 'message("${MODULE_PYTHON_SCRIPTS};${MODULE_PYTHON_RESOURCES}")'
    (tmp_path / "list.cmake").write_text(f'include("{MODULE.as_posix()}/files.cmake")\n{listing}')
    listed = subprocess.run(["cmake", "-P", tmp_path / "list.cmake"], capture_output=True, text=True, check=True).stderr
    assert sorted(listed.strip().split(";")) == sorted(tree)


@pytest.mark.parametrize(("flag", "root"), [("--no-macos", ""), ("--macos", "Extension/RectalRadiomics/")])
def test_the_archive_has_the_whole_tree_for_each_system(tmp_path, tree, flag, root):
    archive = built(tmp_path, flag)
    prefix = f"RectalRadiomics/{root}{MODULES}"
    assert {name.removeprefix(prefix) for name in archive.namelist() if name.startswith(prefix)} == tree
    text = archive.read(f"RectalRadiomics/{root}share/Slicer-5.12/RectalRadiomics.s4ext").decode()
    fields = dict(line.split(" ", 1) for line in text.splitlines())
    assert (fields["depends"], fields["recommends"], fields["enabled"]) == ("NA", "SlicerRadiomics", "1")
    if root:
        assert archive.read("RectalRadiomics/Slicer.app/Contents/Extensions-34645") == b"../../Extension"
    else:  # Windows allows 260 characters, and Slicer unpacks into this folder.
        folder = r"C:\Users\firstname.lastname.HOSPITAL\AppData\Local\slicer.org\3D Slicer 5.12.4\slicer.org"
        folder += r"\Extensions-34645\RectalRadiomics"
        assert len(folder) + 1 + max(map(len, archive.namelist())) < 260


def test_slicer_finds_exactly_one_module(tree):
    assert {path for path in tree if "/" not in path} == {"RectalRadiomics.py"}


def test_slicer_installs_the_same_packages_as_pip():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert (MODULE / "Resources/requirements.txt").read_text().splitlines() == wanted


def test_the_index_entry_has_only_the_schema_s_keys():
    entry = json.loads((ROOT / "RectalRadiomics.json").read_text())
    required = {"$schema", "category", "scm_url"}
    optional = {"scm_revision", "scm_type", "build_dependencies", "build_subdirectory", "enabled", "tier"}
    assert required <= entry.keys() <= required | optional


@pytest.mark.parametrize("path", sorted((MODULE / "RectalRadiomicsLib/scene").glob("*.py")), ids=lambda path: path.name)
def test_the_scene_layer_imports_no_qt(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert not [name for name in imported if name in ("qt", "ctk") or ".gui" in name]
