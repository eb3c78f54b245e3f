"""The predictors of a model, as its file stores them."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.models.transforms import Harmonisation, Transform

Range = tuple[float, float]


class SignatureFeature(Document):
    """One feature's share of a signature: weight x (value - centre) / scale."""

    column: str
    weight: float
    centre: float | None = None
    """With ``scale``, None only where a paper leaves its scaling out."""
    scale: float | None = Field(default=None, gt=0)
    curve: tuple[tuple[float, float], ...] | None = None
    """Points of a piecewise linear map applied before scaling, flat beyond its ends: clipping or ranks."""
    harmonisation: Harmonisation | None = None
    """Applied first. ``fill`` and ``range`` are on its common scale."""
    transforms: tuple[Transform, ...] | None = None
    """Applied in order after imputation, before ``curve``."""
    fill: float | None = None
    """The raw value that is imputed where the images were there but the feature could not be computed."""
    range: Range | None = None
    """Lowest and highest raw value in training."""
    published_as: str | None = None


class _Term(Document):
    name: str
    """The table column that holds the value; for a signature, the column that receives its score."""
    label: str

    @property
    def size(self) -> int:
        """How many coefficients are fitted for it."""
        return 1

    def with_coefficients(self, coefficients: Sequence[float]) -> Self:
        return self.model_copy(update={"coefficient": coefficients[0]})


class SignatureTerm(_Term):
    """A radiomic score: the intercept plus the sum over its features."""

    kind: Literal["signature"] = "signature"
    coefficient: float | None = None
    intercept: float | None = None
    features: tuple[SignatureFeature, ...] = Field(min_length=1)
    range: Range | None = None
    typical: float | None = None
    """The training mean, against which a patient's drivers are shown."""
    published_cutoff: float | None = None
    """The score at which a paper divided its patients. It rests on the paper's scaling, so no group follows from it."""


class NumberTerm(_Term):
    """A measured quantity, in the unit that users type."""

    kind: Literal["number"] = "number"
    coefficient: float | None = None
    unit: str = ""
    transform: Literal["none", "log", "log1p"] = "none"
    """The coefficient multiplies the value, ln(value) or ln(1 + value)."""
    range: Range | None = None
    """Lowest and highest value in training; the nomogram's axis."""
    limits: Range | None = None
    """What is possible at all. A value beyond them is a typing or unit error, and gives no probability."""
    missing: tuple[float, ...] | None = None
    """The codes that meant "not known" in the training table."""
    typical: float | None = None
    measured: str | None = None
    """A column measured from the contours, which serves when no value is given."""


class Level(Document):
    """One value of a category."""

    name: str
    coefficient: float | None = None
    includes: tuple[str, ...] = ()
    """Other values that count as this one, where training merged rare levels."""


class CategoryTerm(_Term):
    """One of several levels, each with its own coefficient."""

    kind: Literal["category"] = "category"
    levels: tuple[Level, ...] = Field(min_length=2)
    stage: Literal["T", "N", "M", "TRG"] | None = None
    """Read values as stages: with "T", the level "T3" is also typed 3, cT3 or ymrT3b."""
    typical: str | None = None
    """The commonest level in training."""

    @property
    def size(self) -> int:
        return len(self.levels) - 1

    def position(self, level: str) -> int:
        return [known.name for known in self.levels].index(level)

    def with_coefficients(self, coefficients: Sequence[float]) -> Self:
        """One for each level but the first, which is the reference."""
        pairs = zip(self.levels, [0.0, *coefficients], strict=True)
        levels = tuple(level.model_copy(update={"coefficient": coefficient}) for level, coefficient in pairs)
        return self.model_copy(update={"levels": levels})

    @model_validator(mode="after")
    def _levels_differ(self) -> Self:
        spellings = []
        for level in self.levels:
            spellings += [text.casefold() for text in (level.name, *level.includes)]
        if len(set(spellings)) < len(spellings):
            raise ValueError(f"two levels of '{self.name}' have the same name")
        return self


Term = Annotated[SignatureTerm | NumberTerm | CategoryTerm, Field(discriminator="kind")]
