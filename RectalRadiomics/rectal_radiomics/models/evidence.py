"""What a model knows of its own validation, and of the patients that it was made on."""

from typing import Literal

from pydantic import Field

from rectal_radiomics.documents import Document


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


class Evidence(Document):
    """One validation, on patients whose outcomes the model had not seen."""

    kind: Literal["cross-validation", "external"]
    patients: int
    events: int
    beats_chance: bool
    auc: float | None = None
    auc_interval: tuple[float, float] | None = None
    calibration_slope: float | None = None
    within_sites: bool = False
    """The AUC compared patients only with others of their site."""
    sites: tuple[str, ...] = ()
    more_patients: int | None = None
    """Where it does not beat chance, about how many more patients would settle it."""


class Summary(Document):
    """One column over the training patients, for comparing another cohort's case mix."""

    name: str
    label: str
    unit: str = ""
    known: int
    missing: int = 0
    mean: float | None = None
    sd: float | None = None
    quartiles: tuple[float, float, float] | None = None
    counts: dict[str, int] = Field(default_factory=dict)
    """For a category, the patients at each level."""
