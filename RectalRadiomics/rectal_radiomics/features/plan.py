"""What a feature set asks for, spelt out image by image and class by class. Names follow from the protocol alone."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress, product
from typing import Self

from rectal_radiomics.features.catalogue import ANGLES, SIGMA_NAMES
from rectal_radiomics.features.feature_set import FeatureSet, Variant
from rectal_radiomics.features.registry import FeatureClass, feature_classes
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
    """A wavelet's L or H for each transformed axis, x first; or which of LBP3D's images this is."""
    depth: int = 0
    """How often the image is smoothed before that band is taken."""

    @property
    def axes(self) -> list[int]:
        """The array axes that a linear filter acts along, x first."""
        axes = [2, 1, 0]
        if self.kind in ("LoG2D", "ModdicomLoG") or (self.kind == "Wavelet" and self.settings.force2D):
            axes.remove(self.settings.force2Ddimension)
        return axes


@dataclass(frozen=True)
class Request:
    """Some features of one class on one image."""

    image: Image
    feature_class: FeatureClass
    label: str
    """The class as it stands in the features' names."""
    settings: Settings
    features: tuple[str, ...]
    summary: str = "mean"
    """Over directions: "mean", "sd", or one of the angles."""

    @property
    def family(self) -> str:
        return self.feature_class.name

    @cached_property
    def names(self) -> list[str]:
        return [f"{self.image.name}_{self.label}_{feature}" for feature in self.features]

    def only(self, features: Collection[str]) -> Self:
        """The same request for those of its features that are among these."""
        return replace(self, features=tuple(feature for feature in self.features if feature in features))


@lru_cache(maxsize=32)
def plan(feature_set: FeatureSet) -> tuple[Request, ...]:
    """Shape first, and then one image after another. Raises ValueError for settings that contradict each other."""
    shapes, others = {}, {}
    for name, features in feature_set.classes.items():
        if feature_classes()[name].kind == "shape":
            shapes[name] = features
        else:
            others[name] = features
    variants = {"": Variant.model_construct(featureClass=others)}
    for name, variant in feature_set.variants.items():
        variants[f"-{name}"] = variant

    base = feature_set.setting
    requests = list(_requests(Image("original", "Original", base), base, shapes, ""))
    for kind, overrides in feature_set.image_types.items():
        settings = base.model_copy(update=overrides)
        varied = {suffix: settings.model_copy(update=variant.setting) for suffix, variant in variants.items()}
        for image, (suffix, variant) in product(_images(kind, settings), variants.items()):
            requests += _requests(image, varied[suffix], variant.featureClass, suffix)
    return tuple(requests)


def names_of(feature_set: FeatureSet) -> list[str]:
    names = []
    for request in plan(feature_set):
        names += request.names
    return names


def narrowed(requests: Iterable[Request], names: Collection[str]) -> list[Request]:
    """Only what gives these names."""
    kept = []
    for request in requests:
        wanted = [name in names for name in request.names]
        if all(wanted):
            kept.append(request)
        elif any(wanted):
            kept.append(request.only(set(compress(request.features, wanted))))
    return kept


def _requests(image: Image, settings: Settings, classes: dict[str, tuple[str, ...]], suffix: str) -> Iterator[Request]:
    for name, features in classes.items():
        feature_class = feature_classes()[name]
        _require_consistent(feature_class, settings)
        request = Request(image, feature_class, name + suffix, settings, features or tuple(feature_class.default))
        yield request
        if settings.perAngle and feature_class.directional:
            for summary in (*ANGLES, "sd"):
                yield replace(request, label=f"{request.label}-{summary}", summary=summary)


def _require_consistent(feature_class: FeatureClass, settings: Settings) -> None:
    name = feature_class.name
    needs_plane = {name: feature_class.planar, "perAngle": settings.perAngle, "perSlice": settings.perSlice}
    for key, used in needs_plane.items():
        if used and not settings.force2D:
            raise ValueError(f"'{key}' needs 'force2D: true'")
    if feature_class.kind == "texture":
        if settings.perAngle and (settings.weightingNorm or settings.distances != (1,)):
            raise ValueError("'perAngle' cannot go with 'weightingNorm' or 'distances'; use 'step' for an offset")
        if settings.step > 1 and not feature_class.directional:
            raise ValueError(f"'step' applies to glcm and glrlm, not to {name}; set it in a variant")
        if settings.perSlice and not feature_class.per_slice:
            raise ValueError(f"'perSlice' does not apply to {name}; set it in a variant")


def _images(kind: str, settings: Settings) -> list[Image]:
    if kind in SIGMA_NAMES:
        if not settings.sigma:
            raise ValueError(f"'{kind}' needs a list of widths in 'sigma'")
        names = {SIGMA_NAMES[kind].format(str(sigma).replace(".", "-")): sigma for sigma in settings.sigma}
        return [Image(name, kind, settings, sigma=sigma) for name, sigma in names.items()]
    if kind == "Wavelet":
        return _wavelet_images(settings)
    if kind == "LBP3D":
        parts = [*(f"m{n + 1}" for n in range(settings.lbp3DLevels)), "k"]
        return [Image(f"lbp-3D-{part}", kind, settings, band=part) for part in parts]
    if kind == "LBP2D":
        return [Image("lbp-2D", kind, settings)]
    return [Image(kind.lower(), kind, settings)]


def _wavelet_images(settings: Settings) -> list[Image]:
    """The details of every level, and the smooth band of the last."""
    axes = 2 if settings.force2D else 3
    smooth, *details = ("".join(band) for band in product("LH", repeat=axes))
    images = []
    for level, band in [*product(range(1, settings.level + 1), details), (settings.level, smooth)]:
        name = f"wavelet{level}-{band}".replace("wavelet1-", "wavelet-")
        images.append(Image(name, "Wavelet", settings, band=band, depth=settings.start_level + level - 1))
    return images
