"""Radiomic features, models and nomograms for rectal MRI.

Each verb of the ``rectal-radiomics`` command is a function here; ``import`` is ``import_dicom``.
"""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding

__version__ = "0.2.0"

__all__ = [
    "Finding",
    "InputError",
    "check",
    "demo",
    "draft",
    "export",
    "extract",
    "extract_image",
    "import_dicom",
    "map_image",
    "maps",
    "models",
    "nnunet_dataset",
    "phantom",
    "predict",
    "reread",
    "segment",
    "train",
    "tune",
    "validate",
]


def _verb(name: str) -> Callable[..., Any]:
    """Import a verb when it is first used: start-up is most of what one prediction costs."""
    return getattr(import_module(f"{__name__}.verbs.{name}"), name)


class _CallablePackage(ModuleType):
    """A subpackage that shares its name with a verb: ``models()`` lists models, and ``models.store`` imports."""

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        return _verb(self.__name__.rpartition(".")[2])

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


if TYPE_CHECKING:
    from rectal_radiomics.verbs.check import check
    from rectal_radiomics.verbs.demo import demo
    from rectal_radiomics.verbs.draft import draft
    from rectal_radiomics.verbs.export import export
    from rectal_radiomics.verbs.extract import extract
    from rectal_radiomics.verbs.extract_image import extract_image
    from rectal_radiomics.verbs.import_dicom import import_dicom
    from rectal_radiomics.verbs.map_image import map_image
    from rectal_radiomics.verbs.maps import maps
    from rectal_radiomics.verbs.models import models
    from rectal_radiomics.verbs.nnunet_dataset import nnunet_dataset
    from rectal_radiomics.verbs.phantom import phantom
    from rectal_radiomics.verbs.predict import predict
    from rectal_radiomics.verbs.reread import reread
    from rectal_radiomics.verbs.segment import segment
    from rectal_radiomics.verbs.train import train
    from rectal_radiomics.verbs.tune import tune
    from rectal_radiomics.verbs.validate import validate
else:
    import_module(f"{__name__}.models").__class__ = _CallablePackage
    import_module(f"{__name__}.phantom").__class__ = _CallablePackage

    def __getattr__(name: str) -> Callable[..., Any]:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _verb(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
