"""A model applied to one patient's row of values."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Literal

import numpy as np

from rectal_radiomics.findings import Finding
from rectal_radiomics.models.applicability import (
    NEW_SCANNER,
    OTHER_SETTINGS,
    OUTSIDE_DOMAIN,
    UNMEASURED,
    UNPROVEN,
    origin_findings,
    status_finding,
    value_findings,
)
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import Link, Scorer
from rectal_radiomics.models.term_values import Row, TermValue, design_of, read_term
from rectal_radiomics.models.transforms import Floats
from rectal_radiomics.tables.sites import site_of

__all__ = ["Horizon", "Prediction", "TermValue", "predict_row", "read_term"]

_Z95 = NormalDist().inv_cdf(0.975)
_DOUBTS = (NEW_SCANNER, OUTSIDE_DOMAIN, UNMEASURED)


@dataclass(frozen=True)
class Horizon:
    """A Cox model's probability of being alive, or free of the event, after some years."""

    years: float
    probability: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Prediction:
    """What a model says of one patient.

    Attributes:
        terms: The patient's value of each of the model's terms.
        findings: The errors that withhold the probability, and what else should be read with it.
        probability: Of the model's outcome; None where a finding is an error.
        linear_predictor: The log odds or, for a Cox model, the log of the relative hazard.
        interval: The 95% limits of the probability, where the model can give honest ones.
        cutoff: The probability from which this patient is in the high group.
        horizons: For a Cox model, the probability at 1, 3 and 5 years.
        site: The patient's scanner or centre, by the model's name for it; empty where it is not known.
    """

    terms: tuple[TermValue, ...]
    findings: tuple[Finding, ...] = ()
    probability: float | None = None
    linear_predictor: float | None = None
    interval: tuple[float, float] | None = None
    cutoff: float | None = None
    horizons: tuple[Horizon, ...] = ()
    site: str = ""

    @property
    def obstacles(self) -> tuple[str, ...]:
        """Why there is no probability; empty when there is one."""
        return tuple(finding.message for finding in self.findings if finding.severity == "error")

    @property
    def notes(self) -> tuple[str, ...]:
        """What should be read with the probability."""
        return tuple(finding.message for finding in self.findings if finding.severity != "error")

    @property
    def unproven(self) -> bool:
        """Whether it comes from a model that did not beat chance."""
        return any(finding.kind == UNPROVEN for finding in self.findings)

    @property
    def doubted(self) -> bool:
        """Whether the patient's scanner or values are unlike the model's, accepted or not."""
        return any(found.kind in _DOUBTS and (found.accepted or found.severity == "error") for found in self.findings)

    @property
    def logit(self) -> float | None:
        """The log odds of the probability."""
        if self.horizons and self.probability is not None:
            return float(Link().linear(self.probability))
        return self.linear_predictor

    @property
    def group(self) -> Literal["high", "low"] | None:
        """The side of the cut-off on which the probability lies."""
        if self.probability is None or self.cutoff is None:
            return None
        if self.probability >= self.cutoff:
            return "high"
        return "low"


def predict_row(
    model: Model,
    row: Row,
    *,
    synthetic: bool,
    unproven: bool = False,
    accept: Collection[str] = (),
    despite_doubts: bool = False,
    site: str | None = None,
) -> Prediction:
    """Never guesses: a value that is missing, unknown or impossible gives findings in place of a probability.

    Args:
        model: The stored model.
        row: The patient's features, clinical values, and scanner or centre, by column.
        synthetic: Whether the patient is a synthetic one.
        unproven: Give the probability of a model that did not beat chance, marked as such.
        accept: The keys of the findings that someone has looked at and accepted.
        despite_doubts: For validation, which would flatter a model by leaving out the patients least like its own.
        site: The name of the patient's site, where it is not to be read from the row.
    """
    status = status_finding(model, synthetic=synthetic, unproven=unproven or despite_doubts)
    if status and status.severity == "error":
        return Prediction(tuple(TermValue(term) for term in model.terms), (status,))
    if site is None:
        site = site_of(row, model.sites)
    terms = tuple(read_term(term, row, site) for term in model.terms)
    findings = [value.error for value in terms if value.error]
    if not findings:
        findings += value_findings(model, terms)
    findings = [*filter(None, [status]), *origin_findings(model, row, site), *dict.fromkeys(findings)]
    findings = [_judged(finding, accept, despite_doubts) for finding in findings]

    errors = tuple(finding for finding in findings if finding.severity == "error")
    if errors:
        if any(error.kind in (*_DOUBTS, OTHER_SETTINGS) for error in errors):
            terms = tuple(map(_without_score, terms))
        return Prediction(terms, errors, site=site)
    return _scored(model, Prediction(terms, tuple(findings), site=site))


def _without_score(value: TermValue) -> TermValue:
    """So that the probability cannot be read off the nomogram."""
    if value.features:
        return replace(value, value=None)
    return value


def _judged(finding: Finding, accept: Collection[str], despite_doubts: bool) -> Finding:
    allowed = (finding.acceptable and finding.key in accept) or (despite_doubts and finding.kind in _DOUBTS)
    if finding.severity == "error" and allowed:
        return replace(finding, severity="note", accepted=True)
    return finding


def _scored(model: Model, unscored: Prediction) -> Prediction:
    scorer = Scorer.of(model)
    columns = [design_of(value.term, value.value or 0.0) for value in unscored.terms]
    offsets = np.array([model.site_offsets.get(unscored.site, 0.0)])
    linear = float(scorer.linear_predictor(columns, offsets)[0])
    predictions = scorer.predict(columns, offsets)
    design = np.hstack([np.ones((1, 1)), *columns])[0]

    def interval(link: Link, first_row: Sequence[float] | None) -> tuple[float, float] | None:
        variance = _variance(model, design, first_row, unscored.site)
        if variance is None:
            return None
        low, high = sorted(link.probability(linear + _Z95 * math.sqrt(variance) * np.array([-1, 1])).tolist())
        return low, high

    horizons = []
    for hazard in model.hazards_shown:
        link = Link(hazard.cumulative)
        horizons.append(Horizon(hazard.years, float(link.probability(linear)), interval(link, hazard.covariance)))
    scored = replace(
        unscored,
        probability=float(predictions.probability[0]),
        linear_predictor=linear,
        interval=interval(scorer.link, next(iter(model.covariance or ()), None)),
        horizons=tuple(horizons),
    )
    if np.isnan(predictions.cutoff[0]):
        return scored
    return replace(scored, cutoff=float(predictions.cutoff[0]))


def _variance(model: Model, design: Floats, first_row: Sequence[float] | None, site: str) -> float | None:
    """Of the linear predictor. The covariance alone takes a signature as given, and would cover half of patients."""
    if model.covariance is None or first_row is None or (model.signatures and model.residual_variance is None):
        return None
    covariance = np.array(model.covariance)
    covariance[0] = covariance[:, 0] = first_row
    variance = max(design @ covariance @ design, 0.0) + (model.residual_variance or 0.0)
    if site not in model.site_offsets:
        variance += model.site_variance or 0.0
    return float(variance)
