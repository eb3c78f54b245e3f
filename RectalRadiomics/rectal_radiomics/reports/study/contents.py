"""A study's report: its sections in their order. One that has nothing to say of a run is left out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rectal_radiomics.reports.study.parts import Figure, Part, Report, Section, Table
from rectal_radiomics.reports.study.sections import (
    agreement,
    comparisons,
    cutoffs,
    extraction,
    methods,
    missing,
    model,
    patients,
    performance,
    predictors,
    short_signature,
    signature,
    sites,
    split,
    stability,
    subgroups,
    survival,
    tuning,
    variants,
)
from rectal_radiomics.reports.study.verdicts import UNPROVEN, worded
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.verdicts import Verdict
from rectal_radiomics.wording import capitalised

Contents = dict[str, tuple[str, Callable[[StudyResult], Iterator[Part]]]]
"""By each section's name, its title and what makes its parts."""

_MAIN: Contents = {
    "patients": ("Patients", patients.parts),
    "performance": ("Performance", performance.parts),
    "sites": ("Sites", sites.parts),
    "survival": ("Survival", survival.parts),
    "tuning": ("Tuning", tuning.parts),
    "model": ("Model", model.parts),
    "methods": ("Methods", methods.parts),
}
_SUPPLEMENTARY: Contents = {
    "comparisons": ("Comparisons", comparisons.parts),
    "cutoffs": ("Cut-offs", cutoffs.parts),
    "signature": ("Signature", signature.parts),
    "short-signature": ("Short signature", short_signature.parts),
    "predictors": ("Predictors", predictors.parts),
    "later-scans": ("Later scans", variants.later_scans),
    "as-published": ("The papers' way", variants.as_published),
    "missing": ("Missing values", missing.parts),
    "stability": ("Stability", stability.parts),
    "demographics": ("Sex and age", subgroups.demographics),
    "subgroups": ("Subgroups", subgroups.parts),
    "acquisition": ("Acquisition", sites.acquisition),
    "extraction": ("Feature extraction", extraction.parts),
    "agreement": ("Agreement between readings", agreement.parts),
    "hazards": ("Cox regression", survival.regression),
    "split": ("Single split", split.parts),
    "columns": ("How the columns were read", methods.columns),
}
_KINDS = {"train": "Model development", "tune": "Local tuning", "validate": "External validation"}


def build_report(result: StudyResult, verdicts: Sequence[Verdict]) -> Report:
    """Figures are not drawn until they are asked for."""
    warning = ""
    if result.model.status == "unproven":
        warning = UNPROVEN
    return Report(
        title=_title(result),
        subtitle=f"{_KINDS[result.kind]} on {result.settings.table}. "
        f"The outcome is from the column “{result.outcome_column}”.",
        synthetic=result.synthetic,
        warning=warning,
        verdicts=[worded(verdict) for verdict in verdicts],
        notes=result.notes,
        sections=[*_sections(result, _MAIN, ""), *_sections(result, _SUPPLEMENTARY, "S")],
    )


def _title(result: StudyResult) -> str:
    title = result.model.title
    if result.kind == "train":
        title = f"Prediction of {result.model.outcome}"
    if result.moment and result.moment not in title:
        title += f", {result.moment}"
    return capitalised(title)


def _sections(result: StudyResult, contents: Contents, prefix: str) -> Iterator[Section]:
    numbers: Counter[str] = Counter()
    for name, (title, make_parts) in contents.items():
        parts: list[Part] = []
        for part in make_parts(result):
            if isinstance(part, Table | Figure):
                numbers[part.kind] += 1
                part = replace(part, label=f"{part.kind.capitalize()} {prefix}{numbers[part.kind]}")
            if isinstance(part, Figure):
                part = replace(part, synthetic=result.synthetic)
            parts.append(part)
        if parts:
            yield Section(name, title, parts, supplementary=bool(prefix))
