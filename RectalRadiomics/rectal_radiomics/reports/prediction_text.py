"""A prediction in words, the same on the page, in the viewer and in the terminal."""

from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.scoring import ContourRange
from rectal_radiomics.models.term_values import Row, format_number
from rectal_radiomics.names import VISITS, reduction_column, volume_column
from rectal_radiomics.tables.values import read_number
from rectal_radiomics.wording import counted, percent

VISIT_TITLES = {"pre": "Before treatment", "mid": "During treatment", "post": "After treatment"}


def interval_text(prediction: Prediction) -> str:
    if prediction.interval is None:
        return "No interval is known for this model"
    return f"95% interval {percent(prediction.interval[0])} to {percent(prediction.interval[1])}"


def group_text(prediction: Prediction) -> str:
    if prediction.group is None or prediction.cutoff is None:
        return "No risk group: this model has no cut-off"
    side = "at or above" if prediction.group == "high" else "below"
    text = f"{prediction.group.capitalize()}-probability group: {side} the cut-off of {percent(prediction.cutoff)}"
    uncertain = prediction.interval and prediction.interval[0] < prediction.cutoff < prediction.interval[1]
    return f"{text}, which the interval spans" if uncertain else text


def contour_range_text(found: ContourRange) -> str:
    span = f"{percent(found.lowest)} to {percent(found.highest)}"
    text = f"Over {counted(found.variations, 'variation')} of the contours: {span}"
    if found.group_changes is None:
        return text
    return f"{text}; the group {f'changes in {found.group_changes}' if found.group_changes else 'does not change'}"


def tumour_volumes(row: Row) -> list[tuple[str, str]]:
    """The tumour's volume at each visit, and how much of it has gone."""
    lines = []
    for visit in VISITS:
        if (volume := read_number(str(row.get(volume_column(visit, "tumour"), "")))) is not None:
            lines.append((VISIT_TITLES[visit], f"{format_number(volume)} mL"))
        if (loss := read_number(str(row.get(reduction_column(visit), "")))) is not None:
            lines.append(("Volume reduction" if loss >= 0 else "Volume increase", f"{abs(loss):.1f}%"))
    return lines
