"""Radiomic features, models and nomograms for rectal MRI.

Each verb of the ``rectal-radiomics`` command is a function here; ``import`` is ``import_dicom``.
"""

from importlib import import_module
from typing import Any

from rectal_radiomics.errors import InputError

__version__ = "0.1.0"

_VERBS = (
    "check", "demo", "extract", "import_dicom", "models", "phantom", "predict", "segment", "train", "tune", "validate",
)  # fmt: skip
__all__ = ["InputError"]
__all__ += _VERBS

# Python binds a subpackage to its parent on first import only. Doing that now frees these two names for their verbs.
for _shared_name in ("models", "phantom"):
    import_module(f"{__name__}.{_shared_name}")
    del globals()[_shared_name]


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used: start-up is most of what one prediction costs."""
    if name not in _VERBS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.verbs.{name}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
