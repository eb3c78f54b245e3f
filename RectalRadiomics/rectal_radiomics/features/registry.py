"""The one list of feature classes. A file in ``features/classes`` adds to it, and nothing else names a class."""

import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Literal

from rectal_radiomics.features import classes
from rectal_radiomics.features.maps.kernels import Kernels
from rectal_radiomics.features.sample import Sample, Stack

Formulas = Mapping[str, Callable[[Any], Any]]

PYRADIOMICS_CLASSES = ("shape", "shape2D", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")
"""In the order of their columns. Their default features are pyradiomics', and never change."""


def _as_it_is(sample: Sample) -> Iterable[Stack]:
    return [Stack(sample)]


@dataclass(frozen=True)
class FeatureClass:
    """A class of features, which protocols list under ``featureClass``.

    Attributes:
        name: Letters and digits; the middle part of its columns' names.
        default: The features given when the class is listed without any, each with its formula. A formula that
            returns NaN leaves its cell empty.
        on_request: More features, given only when listed.
        added: As ``on_request``, for a class of pyradiomics' own: the features that the library lacks.
        kind: ``shape`` is computed once for a region, and its formulas take a ``Shape``. The others are computed for
            every filtered image. ``texture`` is left empty where the grey levels have collapsed.
        prepare: From a ``Sample`` to what the formulas take. By default they take the sample itself.
        prepare_map: From the ``Kernels`` around some voxels to what the formulas take, which then give a value for
            each kernel. Without it the class has no feature maps.
        needs_levels: The features of an ``intensity`` class that are left empty like texture.
        extents: The features of a ``shape`` class that even the smallest region has, and that are 0 for an empty one.
        directional: Whether it has a matrix for each direction, and so honours ``step`` and ``perAngle``.
        per_slice: Whether a ``texture`` class honours ``perSlice``.
        planar: Whether a ``shape`` class needs a region on one slice.
    """

    name: str
    default: Formulas
    on_request: Formulas = field(default_factory=dict)
    added: Formulas = field(default_factory=dict)
    kind: Literal["shape", "intensity", "texture"] = "intensity"
    prepare: Callable[[Sample], Iterable[Stack]] = _as_it_is
    prepare_map: Callable[[Kernels], Iterable[Stack]] | None = None
    needs_levels: frozenset[str] = frozenset()
    extents: frozenset[str] = frozenset()
    directional: bool = False
    per_slice: bool = False
    planar: bool = False

    @cached_property
    def formulas(self) -> Formulas:
        return {**self.default, **self.on_request, **self.added}


_REGISTERED: dict[str, FeatureClass] = {}


def register(feature_class: FeatureClass) -> None:
    """Make a class known to protocols and to the built-in engine.

    Args:
        feature_class: The class, under a name that no other has.
    """
    if not re.fullmatch(r"[A-Za-z0-9]+", feature_class.name):
        raise ValueError(f"A feature class is named with letters and digits only, not '{feature_class.name}'.")
    if feature_class.name in _REGISTERED:
        raise ValueError(f"There is a feature class '{feature_class.name}' already.")
    _REGISTERED[feature_class.name] = feature_class


def feature_classes() -> Mapping[str, FeatureClass]:
    """Every class, by name."""
    _import_classes()
    return _REGISTERED


def added_classes() -> list[str]:
    """The names of the classes that pyradiomics lacks."""
    return sorted(feature_classes().keys() - set(PYRADIOMICS_CLASSES))


@cache
def _import_classes() -> None:
    for module in pkgutil.iter_modules(classes.__path__):
        import_module(f"{classes.__name__}.{module.name}")
