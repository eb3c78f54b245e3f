"""What a feature set asks for, spelt out image by image and class by class. Names follow from the protocol alone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import product

from rectal_radiomics.features.catalogue import ANGLES, DIRECTIONAL, FAMILIES, SHAPES, SIGMA_NAMES, TEXTURES
from rectal_radiomics.features.feature_set import FeatureSet, Variant
from rectal_radiomics.features.settings import Settings


@dataclass(frozen=True)
class Image:
    """The original image or a filtered one."""

    name: str
    kind: str
    """Its key under ``imageType``."""
    settings: Settings
    sigma: float = 0
    band: str = ""
    """A wavelet's L or H for each transformed axis, x first."""
    depth: int = 0
    """How often the image is smoothed before that band is taken."""


@dataclass(frozen=True)
class Request:
    """Some features of one class on one image."""

    image: Image
    family: str
    label: str
    """The class as it stands in the features' names."""
    settings: Settings
    features: tuple[str, ...]
    summary: str = "mean"
    """Over directions: "mean", "sd", or one of the angles."""

    @property
    def names(self) -> list[str]:
        return [f"{self.image.name}_{self.label}_{feature}" for feature in self.features]


def plan(feature_set: FeatureSet) -> list[Request]:
    """Shape first, and then one image after another. Raises ValueError for settings that contradict each other."""
    base = feature_set.setting
    original = Image("original", "Original", base)
    shapes = {family: features for family, features in feature_set.classes.items() if family in SHAPES}
    others = {family: features for family, features in feature_set.classes.items() if family not in SHAPES}
    variants = {"": Variant.model_construct(featureClass=others)} | {
        f"-{n}": v for n, v in feature_set.variants.items()
    }
    requests = list(_requests(original, base, shapes, ""))
    for kind, overrides in feature_set.image_types.items():
        settings = base.model_copy(update=overrides)
        varied = {suffix: settings.model_copy(update=variant.setting) for suffix, variant in variants.items()}
        for image, (suffix, variant) in product(_images(kind, settings), variants.items()):
            requests += _requests(image, varied[suffix], variant.featureClass, suffix)
    return requests


def narrowed(requests: list[Request], names: Collection[str]) -> list[Request]:
    """Only what gives these names."""
    kept = (
        (
            request,
            tuple(feature for feature, name in zip(request.features, request.names, strict=True) if name in names),
        )
        for request in requests
    )
    return [replace(request, features=features) for request, features in kept if features]


def _requests(image: Image, settings: Settings, classes: dict[str, tuple[str, ...]], suffix: str) -> Iterator[Request]:
    for family, features in classes.items():
        _require_consistent(family, settings)
        request = Request(image, family, family + suffix, settings, features or tuple(FAMILIES[family].default))
        yield request
        for summary in (*ANGLES, "sd") if settings.perAngle and family in DIRECTIONAL else ():
            yield replace(request, label=f"{request.label}-{summary}", summary=summary)


def _require_consistent(family: str, settings: Settings) -> None:
    needs_plane = {"shape2D": family == "shape2D", "perAngle": settings.perAngle, "perSlice": settings.perSlice}
    for name, used in needs_plane.items():
        if used and not settings.force2D:
            raise ValueError(f"'{name}' needs 'force2D: true'")
    if family in TEXTURES:
        if settings.perAngle and (settings.weightingNorm or settings.distances != (1,)):
            raise ValueError("'perAngle' cannot go with 'weightingNorm' or 'distances'; use 'step' for an offset")
        if settings.step > 1 and family not in DIRECTIONAL:
            raise ValueError(f"'step' applies to glcm and glrlm, not to {family}; set it in a variant")
        if settings.perSlice and family == "ngtdm":
            raise ValueError("'perSlice' does not apply to ngtdm; set it in a variant")


def _images(kind: str, settings: Settings) -> list[Image]:
    if kind in SIGMA_NAMES:
        if not settings.sigma:
            raise ValueError(f"'{kind}' needs a list of widths in 'sigma'")
        names = {SIGMA_NAMES[kind].format(str(sigma).replace(".", "-")): sigma for sigma in settings.sigma}
        return [Image(name, kind, settings, sigma=sigma) for name, sigma in names.items()]
    if kind == "Wavelet":
        smooth, *details = ("".join(band) for band in product("LH", repeat=2 if settings.force2D else 3))
        bands = [*product(range(1, settings.level + 1), details), (settings.level, smooth)]
        return [
            Image(f"wavelet{n if n > 1 else ''}-{band}", kind, settings, band=band, depth=settings.start_level + n - 1)
            for n, band in bands
        ]
    if kind == "LBP3D":
        parts = [*(f"m{n + 1}" for n in range(settings.lbp3DLevels)), "k"]
        return [Image(f"lbp-3D-{part}", kind, settings) for part in parts]
    return [Image("lbp-2D" if kind == "LBP2D" else kind.lower(), kind, settings)]
