"""Whether a model applies to a patient: its status, its settings, the scanners it has seen, and its domain."""

from collections.abc import Iterator, Sequence

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from rectal_radiomics.models.cells import Row
from rectal_radiomics.models.later_scanners import unseen_later_scanners
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.term_values import FeatureValue, TermValue, design_of
from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.names import feature_column
from rectal_radiomics.tables.settings import recorded_settings, settings_differences
from rectal_radiomics.wording import listed

UNPROVEN, NEW_SCANNER, OUTSIDE_DOMAIN = "unproven", "new-scanner", "outside-domain"
UNMEASURED, OTHER_SETTINGS = "features-not-computed", "other-settings"

_FEWEST_TO_JUDGE_BY = 20
_CHECK_THE_SCAN = "check the images, contours and values, or adapt the model to scans like it with tune."


def status_finding(model: Model, *, synthetic: bool, unproven: bool = False) -> Finding | None:
    """What the model's status means for such a patient, whatever the values. ``unproven`` asks for such a model."""
    if model.status == "needs tuning":
        cause = f"'{model.name}' was not published in full, so it gives no probability"
        return Finding("needs-tuning", "error", cause, "complete it on your own cohort with tune.")
    if model.status == "demonstration" and not synthetic:
        cause = f"'{model.name}' was fitted on synthetic patients and says nothing of a real one"
        return Finding("demonstration", "error", cause, "make a model from your own cohort with train or tune.")
    if model.status != "unproven":
        return None
    cause = f"'{model.name}' is unproven: it did not beat chance in validation"
    if unproven:
        return Finding(UNPROVEN, "warning", f"{cause}, so this probability may mean nothing.")
    patients = "more patients"
    if model.evidence and model.evidence[-1].more_patients:
        patients = f"about {model.evidence[-1].more_patients:,} more patients"
    remedy = f"train or validate it on {patients}, or ask for its probability all the same with --unproven."
    return Finding(UNPROVEN, "error", cause, remedy)


def require_complete(model: Model) -> None:
    finding = status_finding(model, synthetic=True, unproven=True)
    if finding and finding.severity == "error":
        raise InputError(finding.cause, finding.remedy, kind=finding.kind)


def origin_findings(model: Model, row: Row, site: str) -> Iterator[Finding]:
    """Of how and where the patient's features were made."""
    if not model.signatures:
        return
    differences = settings_differences(model.settings or {}, recorded_settings(row) or {})
    if differences:
        cause = f"The features were made with other settings than the model's ({listed(differences)})"
        yield Finding(OTHER_SETTINGS, "error", cause, "extract them again with the model's settings.")
    seen = [known.name for known in model.sites]
    if not seen:
        return
    if site in seen:
        for scanner in unseen_later_scanners(model, row, site)[:1]:
            cause = f"A later scan is from {scanner}, which the model has not seen after a first scan at {site}"
            yield Finding(NEW_SCANNER, "error", cause, "validate the model on such patients.", acceptable=True)
        return
    if site:
        cause = f"The scan is from a scanner or centre that the model has not seen ({site}; it knows {listed(seen)})"
        remedy = "adapt the model to it with tune, or validate it there."
        yield Finding(NEW_SCANNER, "error", cause, remedy, acceptable=True)
    elif model.harmonised:
        cause = f"The model corrects features for their scanner or centre ({listed(seen)}), and this one is not known"
        yield Finding(NEW_SCANNER, "error", cause, "give it in the column scanner or centre.", acceptable=True)
    else:
        yield Finding(NEW_SCANNER, "note", f"The scanner is not known; the model has seen {listed(seen)}.")


def value_findings(model: Model, terms: Sequence[TermValue]) -> Iterator[Finding]:
    """Of the patient's values, all of which could be read."""
    for value in terms:
        if value.outside:
            cause = f"{value.term.label} ({value.text}) is outside the model's range"
            yield Finding("extrapolated", "note", f"{cause}, so the probability is extrapolated.")
    for value in terms:
        if value.features:
            yield from _signature_findings(value, judge_by_ranges=model.domain is None)
    yield from _domain_findings(model, terms)


def _signature_findings(value: TermValue, *, judge_by_ranges: bool) -> Iterator[Finding]:
    """Imputation and flat curve ends keep a score in its usual range, however wrong the input."""
    count = len(value.features)
    of_all = f"of the {count} features in {value.term.label}"
    imputed = [feature for feature in value.features if feature.imputed]
    lost = sum(not _may_vanish(feature) for feature in imputed)
    if 2 * lost > count:
        remedy = "check the images, and that the contours are complete."
        yield Finding(UNMEASURED, "error", f"{lost} {of_all} could not be computed", remedy)
    elif imputed:
        yield Finding(
            "imputed", "note", f"{len(imputed)} {of_all} could not be computed, and were imputed as in training."
        )

    cutoff = getattr(value.term, "published_cutoff", None)
    if cutoff is not None:
        cause = f"The paper divided patients at a {value.term.label} of {cutoff:g}, and this one's is {value.text}"
        yield Finding("published-cutoff", "note", f"{cause}; it used its own patients' scaling.")

    beyond = sum(feature.outside for feature in value.features)
    if judge_by_ranges and 2 * beyond > count >= _FEWEST_TO_JUDGE_BY:
        cause = f"{beyond} {of_all} lie outside the training range, so this scan is unlike any that the model has seen"
        yield Finding(OUTSIDE_DOMAIN, "error", cause, _CHECK_THE_SCAN, acceptable=True)
    elif beyond == 1:
        yield Finding("extrapolated", "note", f"1 {of_all} lies outside the training range.")
    elif beyond:
        yield Finding("extrapolated", "note", f"{beyond} {of_all} lie outside the training range.")


def _domain_findings(model: Model, terms: Sequence[TermValue]) -> Iterator[Finding]:
    if model.domain is None:
        return
    known: dict[str, float] = {}
    for value in terms:
        known |= {each.column: each.comparable for each in value.features}
        if isinstance(value.term, NumberTerm) and value.value is not None:
            known[value.term.name] = design_of(value.term, value.value).item()
    values = np.array([[known[each.column] for each in model.domain.inputs]])
    distance = model.domain.distances(values)[0]
    if distance > model.domain.limit:
        furthest = model.domain.inputs[np.abs(model.domain.deviations(values)).argmax()].column
        cause = (
            f"This patient is unlike those that the model was trained on (distance {distance:.1f}, limit "
            f"{model.domain.limit:.1f}; furthest out is {furthest})"
        )
        yield Finding(OUTSIDE_DOMAIN, "error", cause, _CHECK_THE_SCAN, acceptable=True)


def _may_vanish(value: FeatureValue) -> bool:
    column = feature_column(value.column)
    return column is not None and column.region == "tumour" and column.visit != "pre"
