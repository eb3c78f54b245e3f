"""A feature set: one pyradiomics parameter file's worth of choices, and the images that it is applied to."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator, model_validator

from rectal_radiomics.features.catalogue import IMAGE_TYPES
from rectal_radiomics.features.registry import PYRADIOMICS_CLASSES, added_classes, feature_classes
from rectal_radiomics.features.settings import LocalSettings, Settings, Sparse

SequenceName = Annotated[
    str, StringConstraints(pattern=r"^(t2w|t1w|image|adc|dwi|enhancement|dce[1-9]\d*|sub([2-9]|[1-9]\d+))$")
]


def _require_known(name: str, known: Iterable[str], what: str) -> None:
    by_case = {option.casefold(): option for option in known}
    if name in by_case.values():
        return
    message = f"there is no {what} '{name}'"
    for close in get_close_matches(name.casefold(), by_case, 1):
        message += f"; the nearest is '{by_case[close]}'"
    raise ValueError(message)


def _local(overrides: dict[str, Any]) -> dict[str, Any]:
    for key in overrides.keys() & (Settings.model_fields.keys() - LocalSettings.model_fields.keys()):
        raise ValueError(f"'{key}' acts before any filter, so it belongs under the main 'setting'")
    settings = LocalSettings.model_validate(overrides)
    return {key: getattr(settings, key) for key in overrides}


def _known_features(classes: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    for family, features in classes.items():
        _require_known(family, feature_classes(), "feature class")
        for feature in features:
            _require_known(feature, feature_classes()[family].formulas, f"{family} feature")
    return {family: tuple(dict.fromkeys(features)) for family, features in classes.items()}


Overrides = Annotated[dict[str, Any], BeforeValidator(lambda v: {} if v is None else v), AfterValidator(_local)]
Features = Annotated[tuple[str, ...], BeforeValidator(lambda v: () if v is None else v)]
Classes = Annotated[dict[str, Features], AfterValidator(_known_features)]


class Variant(Sparse):
    """More classes on the same images under other settings. Its name joins the class's: ``glcm-step2``."""

    setting: Overrides = Field(default={})
    featureClass: Classes = Field(min_length=1)

    @model_validator(mode="after")
    def _changes_no_image(self) -> Self:
        for key in self.setting:
            if key in ("sigma", "wavelet", "level", "start_level") or key.startswith(("lbp", "gradient")):
                raise ValueError(f"'{key}' makes another image, so it belongs under 'imageType'")
        if any(feature_classes()[name].kind == "shape" for name in self.featureClass):
            raise ValueError("shape has no variants; list it under the set's own 'featureClass'")
        return self


class FeatureSet(Sparse):
    sequences: Annotated[tuple[SequenceName, ...], Field(min_length=1)] | None = None
    """None stands for every image that the patient has."""
    setting: Settings = Settings.model_construct()
    imageType: dict[str, Overrides] = Field(default={})
    """Empty stands for the original image, as in pyradiomics."""
    featureClass: Classes = Field(default={})
    """Empty stands for each class of pyradiomics', and a class without features for its default ones."""
    variants: dict[Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+$")], Variant] = Field(default={})

    def __hash__(self) -> int:
        """By identity, so that its plan can be kept: equal sets may list their classes in another order."""
        return id(self)

    @field_validator("imageType")
    @classmethod
    def _known_image_types(cls, image_types: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
        for name in image_types:
            _require_known(name, IMAGE_TYPES, "image type")
        return image_types

    @property
    def image_types(self) -> dict[str, dict[str, Any]]:
        return self.imageType or {"Original": {}}

    @property
    def classes(self) -> dict[str, tuple[str, ...]]:
        if self.featureClass:
            return self.featureClass
        return self._applicable(PYRADIOMICS_CLASSES)

    @property
    def has_texture(self) -> bool:
        names = set(self.classes).union(*(variant.featureClass for variant in self.variants.values()))
        return any(feature_classes()[name].kind == "texture" for name in names)

    def spelt_out(self) -> Self:
        """With all that it takes from beyond pyradiomics' fixed classes listed by name.

        A user's file that lists no class means every class that the engine has today. Listing those changes the
        fingerprint when they grow, and keeps what is stored in tables and models from growing with them.
        """
        classes = self.featureClass
        added = self._applicable(added_classes())
        if added and not classes:
            classes = self.classes | added
        variants = {}
        for name, variant in self.variants.items():
            variants[name] = variant.model_copy(update={"featureClass": _with_added_features(variant.featureClass)})
        return self.model_copy(update={"featureClass": _with_added_features(classes), "variants": variants})

    def _applicable(self, names: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return {name: () for name in names if self.setting.force2D or not feature_classes()[name].planar}


def _with_added_features(classes: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    listed = dict(classes)
    for name in added_classes():
        if name in listed and not listed[name]:
            listed[name] = tuple(feature_classes()[name].default)
    return listed
