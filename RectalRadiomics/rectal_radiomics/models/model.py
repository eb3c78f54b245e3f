"""The model file: everything that a prediction needs, and no patient rows."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm, SignatureTerm, Term

FORMAT_VERSION = 1


class Cutoff(Document):
    """The probability from which a patient is in the high group, for everyone or for a subgroup."""

    probability: float = Field(gt=0, lt=1)
    term: str | None = None
    levels: tuple[str, ...] = ()


class Origin(Document):
    """Where a model came from, and how well it did there."""

    summary: str
    doi: str | None = None
    patients: int | None = None
    events: int | None = None
    auc: float | None = None
    """From this product's own validation; a paper's figure belongs in ``summary``."""
    brier: float | None = None
    software: str | None = None
    cohort: str | None = None
    """A fingerprint of all the patients together, by which validation on those same patients is noticed."""


class Model(Document):
    """A logistic model: logit = intercept + the sum over its terms."""

    format: Literal["rectal-radiomics-model"] = "rectal-radiomics-model"
    version: Literal[1] = 1
    name: str
    title: str
    outcome: str
    """Completes "Probability of ...". """
    horizon_years: float | None = Field(default=None, gt=0)
    """Set where the probability is that of being alive, or free of the event, after this long."""
    status: Literal["ready", "needs tuning", "demonstration"]
    origin: Origin
    gaps: tuple[str, ...] = ()
    """What the source leaves out, for a model that needs tuning."""
    intercept: float | None = None
    terms: tuple[Term, ...]
    covariance: tuple[tuple[float, ...], ...] | None = None
    """Of the intercept and then the coefficients in order, without each category's first level."""
    cutoffs: tuple[Cutoff, ...] = ()
    """The first that fits a patient applies."""
    protocol: str | None = None
    """The name of the protocol that ``extraction`` came from."""
    extraction: Extraction | None = None
    """None where the model has no features, or was trained on a table made elsewhere."""

    @property
    def signatures(self) -> tuple[SignatureTerm, ...]:
        return tuple(term for term in self.terms if isinstance(term, SignatureTerm))

    @property
    def clinical_terms(self) -> tuple[NumberTerm | CategoryTerm, ...]:
        return tuple(term for term in self.terms if not isinstance(term, SignatureTerm))

    @property
    def feature_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for term in self.signatures for feature in term.features))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [term.name.casefold() for term in self.terms]
        if len(set(names)) < len(names):
            raise ValueError("two terms have the same name")
        if self.status != "needs tuning" and (unknown := self._unknown_numbers()):
            raise ValueError(f"{unknown[0]} is missing; give it, or set the status to 'needs tuning'")
        size = 1 + sum(len(term.levels) - 1 if isinstance(term, CategoryTerm) else 1 for term in self.terms)
        if self.covariance is not None and [len(row) for row in self.covariance] != [size] * size:
            raise ValueError(f"the covariance must have {size} rows and columns")
        levels = {t.name: {level.name for level in t.levels} for t in self.terms if isinstance(t, CategoryTerm)}
        for cutoff in self.cutoffs:
            if cutoff.term is not None and not (cutoff.levels and set(cutoff.levels) <= levels.get(cutoff.term, set())):
                raise ValueError(f"the cut-off for '{cutoff.term}' must name a category term and some of its levels")
        return self

    def _unknown_numbers(self) -> list[str]:
        needed: dict[str, object] = {"the intercept": self.intercept}
        for term in self.terms:
            if isinstance(term, CategoryTerm):
                needed |= {f"the coefficient of {term.name} {level.name}": level.coefficient for level in term.levels}
            else:
                needed |= {f"the coefficient of {term.name}": term.coefficient, f"the range of {term.name}": term.range}
        for term in self.signatures:
            needed[f"the intercept of {term.name}"] = term.intercept
            for feature in term.features:
                needed |= {f"the centre of {feature.column}": feature.centre}
                needed |= {f"the scale of {feature.column}": feature.scale}
        return [what for what, value in needed.items() if value is None]
