"""What a run of train, tune or validate hands to its report.

Unless a class says otherwise, every array has one entry per patient of ``StudyResult.patients``, in that order.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.names import Moment
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.training.data.records import Exclusion, Split, Variable
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath

Variant = Literal["short", "full", "published", "later", "complete"]
"""Comparators that each answer one question about the final model, and stay out of the main tables and figures."""
Role = (
    Literal["combined", "signature", "clinical", "volume", "clinical+volume", "t2w", "acquisition", "other"]
    | Literal["original", "tuned", "stored", "adapted"]
    | Variant
)


@dataclass(frozen=True)
class Comparator:
    """One of the compared models. The first of a study is the final model, whose file is written."""

    name: str
    role: Role
    held_out: Predictions
    """Repeats by patients, from fits that never saw the patient: the headline. See ``StudyResult.folds``."""
    apparent: Predictions | None = None
    """From the fit on everyone, so optimistic. None where nothing was fitted."""
    split: Predictions | None = None
    """From the fit on the split's training patients, for everyone; ``Split.test`` tells them apart."""
    columns: tuple[str, ...] = ()
    """The features in its signature when fitted on everyone."""
    weights: tuple[float, ...] = ()
    """Of ``columns``, per standard unit of each; empty for a stored model."""
    members: Flags | None = None
    """Where it is for some patients only, such as those with a later scan."""
    at_years: Mapping[float, Floats] = field(default_factory=dict)
    """A Cox model's held-out probabilities at each of its times."""


@dataclass(frozen=True)
class Subgroup:
    """Patients with a cut-off of their own."""

    name: str
    members: Flags


@dataclass(frozen=True)
class Signature:
    """The final model's signature, whose weights are in ``StudyResult.model``."""

    columns: tuple[str, ...]
    """Largest absolute weight first. May be empty (nothing was selected), or hold a hundred or more."""
    values: Floats
    """Patients by ``columns``, harmonised where the model is; NaN where not computable."""
    held_out_score: Floats
    """The mean over the fits that never saw the patient; use this for odds ratios and tests."""
    funnel: tuple[tuple[str, int], ...] = ()
    """The features left after each step, starting with ("Candidates", n)."""
    stability: Mapping[str, float] = field(default_factory=dict)
    """For each of ``columns``, the share of validation fits that selected it too."""
    path: LassoPath | None = None
    icc: Floats | None = None
    """One per candidate feature, where the features were read twice."""
    split_score: Floats | None = None
    """From the fit on the split's training patients, for everyone."""


@dataclass(frozen=True)
class SiteDetection:
    """The cross-validated AUC with which the features tell each site from the rest, on average."""

    raw: float
    harmonised: float | None


@dataclass(frozen=True)
class StudySites:
    """Where the patients were scanned."""

    names: tuple[str, ...]
    index: Indices
    """Each patient's position in ``names``."""
    source: str
    """Completes "Sites were told apart by ..."."""
    acquisition: tuple[Variable, ...] = ()
    unseen: Predictions | None = None
    """From a fit that saw no patient of that site; NaN where there is no such fit."""
    adapted: Predictions | None = None
    """The same, after harmonising the site from its features alone."""
    detection: SiteDetection | None = None


@dataclass(frozen=True)
class CaseMix:
    """One characteristic in the model's training cohort and in this one."""

    name: str
    training: float
    here: float
    training_sd: float | None = None
    """With deviations the two figures are means; without, they are shares of the patients."""
    here_sd: float | None = None


@dataclass(frozen=True)
class Survival:
    """Follow-up. These arrays also hold the patients censored before the horizon, whom ``patients`` leaves out."""

    horizon_years: float
    years: Floats
    died: Flags
    held_out: Predictions
    """The final model's probability of being alive at the horizon, repeats by patients."""
    folds: Indices | None
    variables: tuple[Variable, ...]
    """For Cox regression: the held-out signature score (higher is longer survival), then the clinical values."""
    sites: Indices | None = None
    """Where there are several."""
    at_years: Mapping[float, Floats] = field(default_factory=dict)
    """Like ``held_out``, at each time for which a Cox model gives a probability."""
    split_test: Flags | None = None
    split: Mapping[str, Predictions] = field(default_factory=dict)
    """Each compared model by name, fitted on the split's training patients."""
    signature_alone: Predictions | None = None
    """Like ``held_out``, where the final model has more than the signature."""


@dataclass(frozen=True)
class ClosedTest:
    """One step of closed testing: a simpler update against the full refit."""

    update: str
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    chosen: bool


@dataclass(frozen=True)
class Tuning:
    """How a stored model was updated."""

    update: str
    """Such as "original model", "new intercept", "new intercept and slope" or "full refit"."""
    tests: tuple[ClosedTest, ...]
    supplied: tuple[str, ...]
    """What the source left out and this cohort gave, such as "the intercept"."""
    fold_updates: Mapping[str, int]
    """How often the validation fits chose each update."""


@dataclass(frozen=True)
class Settings:
    """What was really done, for the methods paragraph."""

    table: str
    """The file's name, without its folder."""
    seed: int
    folds: int
    """0 where nothing was fitted."""
    repeats: int
    recipe: str | None = None
    protocol: str | None = None
    candidates: int = 0
    """Features offered to the recipe."""
    parameters: int = 0
    """Coefficients estimated in the final logistic model without its intercept; a signature counts as one."""
    methods: tuple[str, ...] = ()
    """Whole sentences in the past tense, in order: missing values, each step, the combined model, the validation."""
    candidate_columns: tuple[str, ...] = ()
    split_resamples: int = 0
    """For bootstrap intervals of the single split's AUCs; 0 for none."""


@dataclass(frozen=True)
class StudyResult:
    """Everything that one report shows."""

    kind: Literal["train", "tune", "validate"]
    model: Model
    """``model.outcome`` completes "Probability of ...". With no signal it may have no terms at all."""
    outcome_column: str
    outcome_labels: tuple[str, str]
    """Names for patients without and with the outcome."""
    patients: tuple[str, ...]
    """Those analysed, each once."""
    outcome: Flags
    """With ``survival``, True is alive at the horizon."""
    weights: Floats
    """All 1, except with ``survival``: inverse probabilities of censoring, mean 1. Brier and calibration need them."""
    folds: Indices | None
    """Repeats by patients: the fold that held each one out. None, with one repeat, where nothing was fitted."""
    patients_in_table: int
    exclusions: tuple[Exclusion, ...]
    """In order; ``patients_in_table`` less all of them is ``len(patients)``."""
    clinical: tuple[Variable, ...]
    """Every named clinical column, whether or not the final model kept it."""
    comparators: tuple[Comparator, ...]
    """Without clinical columns there is no "combined" or "clinical", and "signature" is first."""
    settings: Settings
    synthetic: bool
    signature: Signature | None = None
    split: Split | None = None
    subgroups: tuple[Subgroup, ...] = ()
    readings: tuple[tuple[Variable, Variable], ...] = ()
    """Pairs of columns on the same levels, such as two readers' stages, for kappa."""
    survival: Survival | None = None
    tuning: Tuning | None = None
    unmatched: tuple[str, ...] = ()
    """Patients in the joined spreadsheet who have no features."""
    notes: tuple[str, ...] = ()
    """Whole sentences worth telling: dropped columns, merged levels, unmatched rows."""
    declarations: tuple[Declaration, ...] = ()
    """How the columns in use were read."""
    sites: StudySites | None = None
    demographics: tuple[Variable, ...] = ()
    """Sex and age, whether or not they are predictors."""
    grade: Variable | None = None
    """A category by which the score and the features are also drawn, such as the regression grade."""
    case_mix: tuple[CaseMix, ...] = ()
    short_model: Model | None = None
    """The model with the short signature, fitted on everyone."""
    refitted: Floats | None = None
    """Validation fits by patients: every fit's probability, whether or not it had seen the patient."""

    @property
    def final(self) -> Comparator:
        return self.comparators[0]

    @property
    def moment(self) -> Moment | None:
        return self.model.moment

    @property
    def censored(self) -> int:
        """How many were last seen alive before the horizon. They are the last of ``exclusions``."""
        if self.survival is None:
            return 0
        return len(self.survival.years) - len(self.patients)

    @property
    def left_out(self) -> tuple[Exclusion, ...]:
        """The exclusions without the censored, whose follow-up is in the weights and in any Cox model."""
        if self.censored:
            return self.exclusions[:-1]
        return self.exclusions

    @property
    def main_comparators(self) -> tuple[Comparator, ...]:
        """The final model and those that it is compared with."""
        rivals = [each for each in self.comparators[1:] if each.role not in get_args(Variant)]
        return (self.final, *rivals)

    @property
    def main_scores(self) -> dict[str, Scored]:
        """Of ``main_comparators``, by name."""
        return {each.name: self.held_out(each) for each in self.main_comparators}

    @property
    def site_index(self) -> Indices | None:
        """Each patient's site, where there are several."""
        if self.sites is None or len(set(self.sites.index)) < 2:
            return None
        return self.sites.index

    @property
    def learned_signature(self) -> bool:
        """Whether the model has a signature whose weights came from these patients."""
        return self.kind == "train" and bool(self.model.signatures)

    def comparator(self, role: Role) -> Comparator | None:
        return next((each for each in self.comparators if each.role == role), None)

    def held_out(self, comparator: Comparator) -> Scored:
        scored = self._scored[comparator.name]
        if comparator.members is None:
            return scored
        return scored.among(comparator.members)

    @cached_property
    def _scored(self) -> dict[str, Scored]:
        """Made once, as each remembers its AUC and calibration, which many sections ask for."""
        scored = {}
        for each in self.comparators:
            # The final model sought a signature even where it kept none.
            radiomic = self.settings.candidates > 0 and (bool(each.columns) or each is self.final)
            scored[each.name] = replace(self.of_one_fit(each.held_out), folds=self.folds, many_features=radiomic)
        return scored

    def of_one_fit(self, predictions: Predictions) -> Scored:
        return Scored(self.outcome, predictions.probability, predictions.cutoff, self.weights, None, self.site_index)
