"""A feature set: one pyradiomics parameter file's worth of choices, and the images that it is applied to."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, field_validator, model_validator

from rectal_radiomics.features.catalogue import FAMILIES, IMAGE_TYPES, SHAPES
from rectal_radiomics.features.settings import LocalSettings, Settings, Sparse

SequenceName = Annotated[
    str, StringConstraints(pattern=r"^(t2w|t1w|image|adc|dwi|enhancement|dce[1-9]\d*|sub([2-9]|[1-9]\d+))$")
]


def _require_known(name: str, known: Iterable[str], what: str) -> None:
    by_case = {option.casefold(): option for option in known}
    if name not in by_case.values():
        close = get_close_matches(name.casefold(), by_case, 1)
        raise ValueError(f"there is no {what} '{name}'" + (f"; the nearest is '{by_case[close[0]]}'" if close else ""))


def _local(overrides: dict[str, Any]) -> dict[str, Any]:
    for key in overrides.keys() & (Settings.model_fields.keys() - LocalSettings.model_fields.keys()):
        raise ValueError(f"'{key}' acts before any filter, so it belongs under the main 'setting'")
    settings = LocalSettings.model_validate(overrides)
    return {key: getattr(settings, key) for key in overrides}


def _known_features(classes: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    for family, features in classes.items():
        _require_known(family, FAMILIES, "feature class")
        for feature in features:
            _require_known(feature, FAMILIES[family].formulas, f"{family} feature")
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
        if self.featureClass.keys() & set(SHAPES):
            raise ValueError("shape has no variants; list it under the set's own 'featureClass'")
        return self


class FeatureSet(Sparse):
    sequences: Annotated[tuple[SequenceName, ...], Field(min_length=1)] | None = None
    """None stands for every image that the patient has."""
    setting: Settings = Settings.model_construct()
    imageType: dict[str, Overrides] = Field(default={})
    """Empty stands for the original image, as in pyradiomics."""
    featureClass: Classes = Field(default={})
    """Empty stands for every class (shape2D only with force2D), and a class without features for its default ones."""
    variants: dict[Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+$")], Variant] = Field(default={})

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
        return self.featureClass or {family: () for family in FAMILIES if family != "shape2D" or self.setting.force2D}
