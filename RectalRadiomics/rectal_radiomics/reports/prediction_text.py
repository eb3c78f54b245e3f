"""A prediction in words, the same on the page, in the viewer and in the terminal."""

from rectal_radiomics.models.evidence import Evidence
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scoring import ContourRange
from rectal_radiomics.models.term_values import Row, format_number
from rectal_radiomics.names import VISITS, reduction_column, volume_column
from rectal_radiomics.tables.values import read_number
from rectal_radiomics.wording import counted, listed, percent

VISIT_TITLES = {"pre": "Before treatment", "mid": "During treatment", "post": "After treatment"}


def interval_text(prediction: Prediction) -> str:
    if prediction.interval is None:
        return "No interval is known for this model"
    return f"95% interval {span_text(prediction.interval)}"


def span_text(interval: tuple[float, float]) -> str:
    return f"{percent(interval[0])} to {percent(interval[1])}"


def group_text(prediction: Prediction) -> str:
    if prediction.group is None or prediction.cutoff is None:
        return "No risk group: this model has no cut-off"
    side = {"high": "at or above", "low": "below"}[prediction.group]
    text = f"{prediction.group.capitalize()}-probability group: {side} the cut-off of {percent(prediction.cutoff)}"
    if prediction.interval and prediction.interval[0] < prediction.cutoff < prediction.interval[1]:
        return f"{text}, which the interval spans"
    return text


def years_text(years: float) -> str:
    if years == 1:
        return "1 year"
    return f"{years:g} years"


def horizon_lines(prediction: Prediction) -> list[str]:
    """A Cox model's result at each time, such as "At 3 years: 81.0% (95% interval 72.3% to 87.2%)"."""
    lines = []
    for horizon in prediction.horizons:
        line = f"At {years_text(horizon.years)}: {percent(horizon.probability)}"
        if horizon.interval:
            line += f" (95% interval {span_text(horizon.interval)})"
        lines.append(line)
    return lines


def contour_range_text(found: ContourRange) -> str:
    text = f"Over {counted(found.variations, 'variation')} of the contours: {span_text((found.lowest, found.highest))}"
    if found.group_changes is None:
        return text
    if found.group_changes:
        return f"{text}; the group changes in {found.group_changes}"
    return f"{text}; the group does not change"


def moment_text(model: Model) -> str:
    """Empty where the model's file does not say when it applies."""
    if model.moment is None:
        return ""
    return f"For use {model.moment}"


def evidence_text(model: Model) -> list[str]:
    """A sentence for each validation, which says whether it was internal or on other patients."""
    lines = [_validation_text(evidence) for evidence in model.evidence]
    if not lines and model.origin.auc is not None:
        lines.append(f"Internal validation, within the cohort that it was made on: AUC {model.origin.auc:.2f}.")
    if lines and all(evidence.kind != "external" for evidence in model.evidence):
        lines.append("No validation on an independent cohort is recorded.")
    return lines


def _validation_text(evidence: Evidence) -> str:
    patients = f"{counted(evidence.patients, 'patient')} ({counted(evidence.events, 'event')})"
    text = f"Internal cross-validation on its own {patients}"
    if evidence.kind == "external":
        text = f"External validation on {patients}"
        if evidence.sites:
            text += f" from {listed(evidence.sites)}"
    results = []
    if evidence.auc is not None:
        results.append(f"AUC {evidence.auc:.2f}")
        if evidence.auc_interval:
            results[0] += " (95% interval {:.2f} to {:.2f})".format(*evidence.auc_interval)
        if evidence.within_sites:
            results[0] += " within sites"
    if evidence.calibration_slope is not None:
        results.append(f"calibration slope {evidence.calibration_slope:.2f}")
    if not evidence.beats_chance:
        results.append("no better than chance")
    return ": ".join(filter(None, (text, ", ".join(results)))) + "."


def tumour_volumes(row: Row) -> list[tuple[str, str]]:
    """The tumour's volume at each visit, and how much of it has gone."""
    lines = []
    for visit in VISITS:
        volume = read_number(str(row.get(volume_column(visit, "tumour"), "")))
        loss = read_number(str(row.get(reduction_column(visit), "")))
        if volume is not None:
            lines.append((VISIT_TITLES[visit], f"{format_number(volume)} mL"))
        if loss is not None and loss >= 0:
            lines.append(("Volume reduction", f"{loss:.1f}%"))
        elif loss is not None:
            lines.append(("Volume increase", f"{-loss:.1f}%"))
    return lines
