"""The Python packages that Slicer lacks, installed only when the user agrees."""

import importlib
import importlib.metadata
import tempfile
from pathlib import Path

import slicer.packaging
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from RectalRadiomicsLib import RESOURCES


def missingPackages() -> list[Requirement]:
    importlib.invalidate_caches()
    wanted = slicer.packaging.load_requirements(RESOURCES / "requirements.txt")
    return [requirement for requirement in wanted if not slicer.packaging.pip_check(requirement)]


def installPackages(*, ask: bool = True) -> None:
    """Add wheels of what is missing, with all else held at its version. Raises RuntimeError if the user declines."""
    missing = missingPackages()
    if not missing:
        return
    replaced = {canonicalize_name(requirement.name) for requirement in missing}
    # Reversed, so that of two copies the one that Python imports is kept.
    held = {canonicalize_name(d.name): d.version for d in reversed(list(importlib.metadata.distributions()))}
    lines = ["--only-binary :all:", *(f"{name}=={version}" for name, version in held.items() if name not in replaced)]
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder, "constraints.txt")
        constraints.write_text("\n".join(lines), encoding="utf-8")
        slicer.packaging.pip_ensure(
            missing, constraints, prompt_install=ask, prompt_restart=ask, show_progress=ask, requester="RectalRadiomics"
        )
    importlib.invalidate_caches()
