"""What a run of train, tune or validate hands to its report.

Unless a class says otherwise, every array has one entry per patient of ``StudyResult.patients``, in that order.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.training.data.records import Exclusion, Split, Variable
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.lasso.trace import LassoPath

Role = Literal[
    "combined", "signature", "clinical", "volume", "clinical+volume", "t2w", "other", "original", "tuned", "stored"
]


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
    """Patients by ``columns``, raw; NaN where not computable."""
    score: Floats
    """From the final model."""
    held_out_score: Floats
    """The mean over the fits that never saw the patient; use this for odds ratios and tests."""
    funnel: tuple[tuple[str, int], ...] = ()
    """The features left after each step, starting with ("Candidates", n)."""
    stability: Mapping[str, float] = field(default_factory=dict)
    """For each of ``columns``, the share of validation fits that selected it too."""
    path: LassoPath | None = None
    icc: Floats | None = None
    """One per candidate feature, where the recipe has an ICC filter."""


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
    """ "original model", "new intercept", "new intercept and slope" or "full refit"."""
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
    seen_before: bool = False
    """The stored model was made on these very patients."""
    unmatched: tuple[str, ...] = ()
    """Patients in the joined spreadsheet who have no features."""
    notes: tuple[str, ...] = ()
    """Whole sentences worth telling: dropped columns, merged levels, unmatched rows."""

    @property
    def final(self) -> Comparator:
        return self.comparators[0]
