"""The model file: everything that a prediction needs, and no patient rows."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rectal_radiomics.documents import Document
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.models.domain import Domain
from rectal_radiomics.models.evidence import Evidence, Origin, Summary
from rectal_radiomics.models.terms import CategoryTerm, NumberTerm, SignatureFeature, SignatureTerm, Term
from rectal_radiomics.names import Moment
from rectal_radiomics.tables.fingerprints import Band
from rectal_radiomics.tables.sites import Site

FORMAT_VERSION = 2

Status = Literal["ready", "unproven", "needs tuning", "demonstration"]

_YEARS_SHOWN = (1, 3, 5)


class Cutoff(Document):
    """The probability from which a patient is in the high group, for everyone or for a subgroup."""

    probability: float = Field(gt=0, lt=1)
    term: str | None = None
    levels: tuple[str, ...] = ()


class BaselineHazard(Document):
    """A Cox model's cumulative hazard by one time, for a linear predictor of nil."""

    years: float = Field(gt=0)
    cumulative: float = Field(gt=0)
    covariance: tuple[float, ...] | None = None
    """Of its logarithm with itself and then with each coefficient: the model's first row, for this time."""


class Rival(Document):
    """A simpler model of the same patients, such as one from clinical values alone, for ``validate`` to compare."""

    name: str
    role: Literal["clinical", "volume", "clinical+volume"]
    intercept: float
    terms: tuple[Term, ...]
    cutoffs: tuple[Cutoff, ...] = ()
    baseline: tuple[BaselineHazard, ...] = ()
    site_offsets: dict[str, float] = Field(default_factory=dict)


class Model(Document):
    """A logistic model, or with ``baseline`` a Cox model. Its linear predictor is the intercept plus its terms."""

    format: Literal["rectal-radiomics-model"] = "rectal-radiomics-model"
    version: Literal[2] = 2
    name: str
    title: str
    outcome: str
    """Completes "Probability of ...". """
    horizon_years: float | None = Field(default=None, gt=0)
    """Set where the probability is that of being alive, or free of the event, after this long."""
    moment: Moment | None = None
    """When it is meant to be used; None where the file does not say."""
    status: Status
    origin: Origin
    evidence: tuple[Evidence, ...] = ()
    """In the order in which it was gathered."""
    gaps: tuple[str, ...] = ()
    """What the source leaves out, for a model that needs tuning."""
    intercept: float | None = None
    terms: tuple[Term, ...]
    baseline: tuple[BaselineHazard, ...] = ()
    covariance: tuple[tuple[float, ...], ...] | None = None
    """Of the intercept and then the coefficients in order, without each category's first level."""
    residual_variance: float | None = Field(default=None, ge=0)
    """Of the true linear predictor about the model's, from choosing and weighting features on a finite cohort."""
    cutoffs: tuple[Cutoff, ...] = ()
    """The first that fits a patient applies."""
    sites: tuple[Site, ...] = ()
    """Those that it was trained on, adapted to or validated at."""
    later_scanners: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """For a site, the other scanners on which its patients' later visits were made."""
    site_offsets: dict[str, float] = Field(default_factory=dict)
    """What a site's own rate of the outcome adds to the linear predictor."""
    site_variance: float | None = Field(default=None, ge=0)
    """Of those offsets; it widens the interval at a site that has none."""
    domain: Domain | None = None
    fingerprints: tuple[Band, ...] = ()
    """By which ``validate`` recognises the patients that it was trained or tuned on."""
    case_mix: tuple[Summary, ...] = ()
    rivals: tuple[Rival, ...] = ()
    protocol: str | None = None
    """The name of the protocol that ``extraction`` came from."""
    extraction: Extraction | None = None
    """None where the model has no features, or was trained on a table made elsewhere."""
    settings: dict[str, str] | None = None
    """Those that pyradiomics recorded in a table made elsewhere."""

    @property
    def signatures(self) -> tuple[SignatureTerm, ...]:
        return tuple(term for term in self.terms if isinstance(term, SignatureTerm))

    @property
    def clinical_terms(self) -> tuple[NumberTerm | CategoryTerm, ...]:
        return tuple(term for term in self.terms if not isinstance(term, SignatureTerm))

    @property
    def features(self) -> tuple[SignatureFeature, ...]:
        return sum((term.features for term in self.signatures), ())

    @property
    def feature_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for feature in self.features))

    @property
    def harmonised(self) -> bool:
        """Whether a feature's value depends on the patient's site."""
        return any(feature.harmonisation and feature.harmonisation.sites for feature in self.features)

    @property
    def hazards_shown(self) -> tuple[BaselineHazard, ...]:
        """A Cox model's at 1, 3 and 5 years and its horizon, as far as its patients were followed."""
        return tuple(hazard for hazard in self.baseline if hazard.years in (*_YEARS_SHOWN, self.horizon_years))

    def outcome_at(self, years: float) -> str:
        """The outcome of a Cox model for another time than its horizon, such as "3-year survival"."""
        horizon = f"{self.horizon_years:g}"
        if self.outcome.startswith(f"{horizon}-year "):
            return f"{years:g}{self.outcome.removeprefix(horizon)}"
        if self.outcome.startswith(f"{horizon} years "):
            return f"{years:g}{self.outcome.removeprefix(horizon)}".replace("1 years", "1 year", int(years == 1))
        return f"{self.outcome}, at year {years:g}"

    def with_evidence(self, evidence: Evidence) -> Self:
        """With one more validation, from which the status of a complete model of real patients follows."""
        status = self.status
        if status == "ready" and not evidence.beats_chance:
            status = "unproven"
        elif status == "unproven" and evidence.beats_chance:
            status = "ready"
        return self.model_copy(update={"evidence": (*self.evidence, evidence), "status": status})

    def rival_model(self, rival: Rival) -> "Model":
        """One of ``rivals`` as a model, to be scored like any other."""
        return Model(
            **rival.model_dump(exclude={"role"}),
            title=rival.name,
            outcome=self.outcome,
            horizon_years=self.horizon_years,
            moment=self.moment,
            status=self.status,
            origin=self.origin,
            sites=self.sites,
        )

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, content: Any) -> Any:
        """Version 2 only adds keys. Without ``residual_variance``, an older model's signature gets no interval."""
        if isinstance(content, dict) and content.get("version") == 1:
            return content | {"version": FORMAT_VERSION}
        return content

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [term.name.casefold() for term in self.terms]
        if len(set(names)) < len(names):
            raise ValueError("two terms have the same name")
        unknown = self._unknown_numbers()
        if unknown and self.status != "needs tuning":
            raise ValueError(f"{unknown[0]} is missing; give it, or set the status to 'needs tuning'")
        self._check_covariance()
        self._check_cutoffs()
        self._check_baseline()
        inputs = {*self.feature_columns, *(term.name for term in self.terms if isinstance(term, NumberTerm))}
        if self.domain and not {each.column for each in self.domain.inputs} <= inputs:
            raise ValueError("the domain names a column that is no feature or number of the model")
        return self

    def _check_covariance(self) -> None:
        size = 1 + sum(term.size for term in self.terms)
        if self.covariance is not None and [len(row) for row in self.covariance] != [size] * size:
            raise ValueError(f"the covariance must have {size} rows and columns")
        if any(hazard.covariance and len(hazard.covariance) != size for hazard in self.baseline):
            raise ValueError(f"a baseline hazard's covariance must have {size} numbers")

    def _check_cutoffs(self) -> None:
        categories = {term.name: term for term in self.terms if isinstance(term, CategoryTerm)}
        for cutoff in self.cutoffs:
            if cutoff.term is None:
                continue
            term = categories.get(cutoff.term)
            if not (term and cutoff.levels and set(cutoff.levels) <= {level.name for level in term.levels}):
                raise ValueError(f"the cut-off for '{cutoff.term}' must name a category term and some of its levels")

    def _check_baseline(self) -> None:
        years = [hazard.years for hazard in self.baseline]
        cumulative = [hazard.cumulative for hazard in self.baseline]
        if years and self.horizon_years not in years:
            raise ValueError("the baseline hazard must be given at horizon_years")
        if years != sorted(set(years)) or cumulative != sorted(cumulative):
            raise ValueError("the baseline hazard is cumulative, so its years and values must rise")

    def _unknown_numbers(self) -> list[str]:
        needed: dict[str, object] = {"the intercept": self.intercept}
        for term in self.terms:
            if isinstance(term, CategoryTerm):
                needed |= {f"the coefficient of {term.name} {level.name}": level.coefficient for level in term.levels}
            else:
                needed |= {f"the coefficient of {term.name}": term.coefficient, f"the range of {term.name}": term.range}
        for term in self.signatures:
            needed[f"the intercept of {term.name}"] = term.intercept
        for feature in self.features:
            needed[f"the centre of {feature.column}"] = feature.centre
            needed[f"the scale of {feature.column}"] = feature.scale
        return [what for what, value in needed.items() if value is None]
