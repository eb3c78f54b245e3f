"""Extraction settings: pyradiomics' own names and defaults, and the few that the studies add."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from rectal_radiomics.documents import Document

MAX_LEVELS = 2048
"""A co-occurrence matrix has the square of this many cells, and one of its features takes the cube in time."""

Reach = Annotated[int, Field(ge=1, le=10)]

Interpolator = Literal[
    "sitkNearestNeighbor",
    "sitkLinear",
    "sitkBSpline",
    "sitkGaussian",
    "sitkLabelGaussian",
    "sitkHammingWindowedSinc",
    "sitkCosineWindowedSinc",
    "sitkWelchWindowedSinc",
    "sitkLanczosWindowedSinc",
    "sitkBlackmanWindowedSinc",
]

_INTERPOLATOR_NUMBERS = dict(enumerate(get_args(Interpolator), 1))


class Sparse(Document):
    """Written without its defaults, so that files stay short and a new setting changes no fingerprint."""

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        return {key: value for key, value in content.items() if value is not None or key not in cls.model_fields}

    @model_serializer(mode="wrap")
    def _without_defaults(self, serialise: SerializerFunctionWrapHandler) -> Any:
        fields = type(self).model_fields
        return {key: value for key, value in serialise(self).items() if getattr(self, key) != fields[key].default}


class LocalSettings(Sparse):
    """What an image type or a variant may set for itself."""

    binWidth: PositiveFloat = 25
    binCount: Annotated[int, Field(ge=2, le=MAX_LEVELS)] | None = None
    distances: tuple[Reach, ...] = Field(default=(1,), min_length=1)
    force2D: bool = False
    force2Ddimension: Literal[0, 1, 2] = 0
    voxelArrayShift: int = 0
    symmetricalGLCM: bool = True
    weightingNorm: Literal["euclidean", "manhattan", "infinity", "no_weighting"] | None = None
    gldm_a: NonNegativeInt = 0

    sigma: tuple[PositiveInt | PositiveFloat, ...] = ()
    """Whole numbers stay whole, because pyradiomics names 1 and 1.0 differently."""
    wavelet: str = "coif1"
    level: int = Field(default=1, ge=1, le=8)
    start_level: int = Field(default=0, ge=0, le=8)
    gradientUseSpacing: bool = True
    lbp2DRadius: PositiveFloat = 1
    lbp2DSamples: int = Field(default=8, ge=1, le=256)
    lbp2DMethod: Literal["default", "ror", "uniform", "var"] = "uniform"
    lbp3DLevels: int = Field(default=2, ge=1, le=16)
    lbp3DIcosphereRadius: PositiveFloat = 1
    lbp3DIcosphereSubdivision: int = Field(default=1, ge=0, le=4)

    step: Reach = 1
    """Pairs and runs take steps of this many voxels along the usual directions."""
    perAngle: bool = False
    """Also give each in-plane angle's value, and their standard deviation."""
    perSlice: bool = False
    """One matrix per slice, with the features averaged over slices; a bin count then spans each slice's own range."""

    @field_validator("wavelet")
    @classmethod
    def _wavelet_exists(cls, name: str) -> str:
        import pywt

        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError(f"PyWavelets has no discrete wavelet '{name}'")
        return name

    @field_validator("sigma", mode="before")
    @classmethod
    def _sigma_is_numeric(cls, values: Any) -> Any:
        # YAML reads 5e-1 as text, which would otherwise be tried as a whole number first.
        if not isinstance(values, list):
            return values
        return [float(value) if isinstance(value, str) else value for value in values]

    @property
    def flat_axis(self) -> int | None:
        """The array axis that texture does not cross."""
        return self.force2Ddimension if self.force2D else None


class Settings(LocalSettings):
    """All settings, with those that act on the image and region before any filter."""

    normalize: bool = False
    normalizeScale: PositiveFloat = 1
    removeOutliers: PositiveFloat | None = None
    resampledPixelSpacing: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] | None = None
    interpolator: Interpolator = "sitkBSpline"
    padDistance: NonNegativeInt = 5
    preCrop: bool = False
    resegmentRange: Annotated[tuple[float, ...], Field(min_length=1, max_length=2)] | None = None
    resegmentMode: Literal["absolute", "relative", "sigma"] = "absolute"
    resegmentShape: bool = False
    minimumROIDimensions: Literal[1, 2, 3] = 2
    minimumROISize: PositiveInt | None = None

    normalizeRadius: PositiveFloat | None = None
    """Take the mean and SD within this many mm of the region's centre, on its slices, not from the whole image."""
    normalizeOffset: float = 0
    cropMargin: PositiveFloat | None = None
    """Use only this many mm around the region, which anchors the resampled grid to it instead of the field of view."""
    biasCorrection: Annotated[float, Field(ge=10)] | None = None
    """Take out coil shading, as estimated within this many mm of the region. Nothing further away is used."""
    commonResolution: Annotated[float, Field(gt=0, le=10)] | None = None
    """Smooth the region within slices until its blur has this SD, in mm."""
    largestSlice: bool = False
    erosion: PositiveFloat | None = None
    """Millimetres taken off the region, after resampling."""

    @model_validator(mode="before")
    @classmethod
    def _from_pyradiomics(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        if content.get("resampledPixelSpacing") and content.get("interpolator", "") is None:
            raise ValueError("an empty 'interpolator' turns pyradiomics' resampling off; name one, or drop the spacing")
        # Masks always meet images in patient space, and every table records its protocol: nothing is left to ask for.
        content = {k: v for k, v in content.items() if k not in ("correctMask", "geometryTolerance", "additionalInfo")}
        # pyradiomics also takes SimpleITK's number for an interpolator.
        if isinstance(content.get("interpolator"), int):
            content["interpolator"] = _INTERPOLATOR_NUMBERS.get(content["interpolator"], content["interpolator"])
        for key, default in (("label", 1), ("label_channel", 0)):
            value = content.pop(key, None)
            if value not in (None, default, str(default)):
                raise ValueError(f"'{key}: {value}' belongs in the cohort table, as a Label or tumour_label column")
        return content

    @model_validator(mode="after")
    def _nothing_is_idle(self) -> Self:
        for key in ("normalizeRadius", "normalizeOffset"):
            if getattr(self, key) and not self.normalize:
                raise ValueError(f"'{key}' needs 'normalize: true'")
        if self.biasCorrection and (self.normalizeRadius or 0) > self.biasCorrection:
            raise ValueError("'normalizeRadius' cannot reach beyond 'biasCorrection'")
        return self


class MapSettings(Sparse):
    """pyradiomics' ``voxelSetting``. It changes feature maps alone."""

    kernelRadius: int = Field(default=1, ge=1, le=5)
    maskedKernel: bool = True
    """Whether a kernel holds only the region's voxels."""
    initValue: Annotated[float, Field(allow_inf_nan=True)] | None = None
    """The value outside the region; NaN by default."""
    voxelBatch: PositiveInt | None = None
    """Accepted for pyradiomics' sake. Memory is bounded without it."""
