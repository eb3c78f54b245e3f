"""A signature's weights as a table and as a formula, with digits enough to work a patient's score out by hand."""

import math
from collections.abc import Mapping

from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.reports.study.parts import Paragraph, Row, Table
from rectal_radiomics.reports.study.wording import measurement, percent

_DIGITS = 4
MOST_IN_FORMULA = 25


def weight_table(name: str, caption: str, term: SignatureTerm, stability: Mapping[str, float]) -> Table:
    headers = ["Feature", "Weight", "Centre", "Scale"]
    note = f"The score is {measurement(term.intercept, _DIGITS)} plus each weight × (value − centre) / scale."
    clipped = all(_clips(feature) for feature in term.features)
    if clipped:
        headers.append("Limits")
        note += " A value beyond its limits counts as that limit."
    if any(feature.transforms for feature in term.features) or (_has_curve(term) and not clipped):
        note += " Each value is first transformed as the model file says."
    if stability:
        headers.append("Also chosen in")
        note += " The last column is the share of validation fits that chose the feature too."
    rows = []
    for number, feature in enumerate(term.features, 1):
        cells = [f"F{number}: {feature.column}", measurement(feature.weight, _DIGITS)]
        cells += [_on_scale(feature.centre, feature), measurement(feature.scale, _DIGITS)]
        if clipped and feature.curve:
            cells.append(" to ".join(_on_scale(limit, feature) for limit, _ in feature.curve))
        if stability:
            cells.append(percent(stability[feature.column]))
        rows.append(Row(cells))
    return Table(name, caption, headers, rows, note)


def formula(term: SignatureTerm) -> Paragraph:
    text = f"{term.label} = {measurement(term.intercept, _DIGITS)}"
    for number, feature in enumerate(term.features, 1):
        sign = "+"
        if feature.weight < 0:
            sign = "−"
        text += f" {sign} {measurement(abs(feature.weight), _DIGITS)} × z{number}"
    return Paragraph(f"{text}, where z1 is (F1 − its centre) / its scale, as in the table, and so on.")


def _has_curve(term: SignatureTerm) -> bool:
    return any(feature.curve for feature in term.features)


def _clips(feature: SignatureFeature) -> bool:
    """Whether its curve only holds a value between two limits."""
    return feature.curve is not None and len(feature.curve) == 2 and all(x == y for x, y in feature.curve)


def _on_scale(value: float | None, feature: SignatureFeature) -> str:
    """A centre of 1000 on a scale of 0.1 needs four more digits than a centre of 0.1."""
    if not value or not feature.scale:
        return measurement(value)
    return measurement(value, _DIGITS + max(0, round(math.log10(abs(value) / feature.scale))))
