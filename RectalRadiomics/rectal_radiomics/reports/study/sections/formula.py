"""A signature's weights as a table and as a formula, with digits enough to work a patient's score out by hand."""

import math
from collections.abc import Mapping

from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.reports.study.parts import Paragraph, Row, Table
from rectal_radiomics.reports.study.wording import measurement, whole_percent

_DIGITS = 4
MOST_IN_FORMULA = 25


def weight_table(name: str, caption: str, term: SignatureTerm, stability: Mapping[str, float]) -> Table:
    headers = ["Feature", "Weight", "Centre", "Scale"]
    note = "The score is the sum of each weight × (value − centre) / scale."
    if _intercept(term) != "0":
        note = f"The score is {_intercept(term)} plus each weight × (value − centre) / scale."
    limited = all(map(_is_limited, term.features))
    if limited:
        headers.append("Limits")
        note += " A value beyond its limits counts as that limit."
    if not is_plain(term):
        note += " Each value is first transformed as the model file says."
    if any(feature.harmonisation and feature.harmonisation.sites for feature in term.features):
        note += " Values are first harmonised for their site, by the shifts and scales in the model file."
    if stability:
        headers.append("Also chosen in")
        note += " The last column is the share of validation fits that chose the feature too."
    rows = []
    for number, feature in enumerate(term.features, 1):
        cells = [f"F{number}: {feature.column}", measurement(feature.weight, _DIGITS)]
        cells += [_on_scale(feature.centre, feature), measurement(feature.scale, _DIGITS)]
        if limited and feature.curve:
            cells.append(" to ".join(_on_scale(limit, feature) for limit, _ in feature.curve))
        if stability:
            cells.append(whole_percent(stability[feature.column]))
        rows.append(Row(cells))
    return Table(name, caption, headers, rows, note)


def formula(term: SignatureTerm) -> Paragraph:
    text = f"{term.label} = {_intercept(term)}"
    for number, feature in enumerate(term.features, 1):
        sign = "+"
        if feature.weight < 0:
            sign = "−"
        text += f" {sign} {measurement(abs(feature.weight), _DIGITS)} × z{number}"
    text = text.replace("= 0 + ", "= ").replace("= 0 − ", "= −")
    text += ", where z1 is (F1 − its centre) / its scale, as in the table, and so on."
    if all(map(_is_limited, term.features)):
        text += " Each feature is first held between its limits."
    return Paragraph(text)


def is_plain(term: SignatureTerm) -> bool:
    """Whether it is a weighted sum of the features themselves, perhaps each held between two limits."""
    if any(feature.transforms for feature in term.features):
        return False
    return all(map(_is_limited, term.features)) or not any(feature.curve for feature in term.features)


def _is_limited(feature: SignatureFeature) -> bool:
    return feature.curve is not None and len(feature.curve) == 2 and all(x == y for x, y in feature.curve)


def _intercept(term: SignatureTerm) -> str:
    """That of a centred score is nil but for rounding."""
    return measurement(round(term.intercept or 0.0, 10), _DIGITS)


def _on_scale(value: float | None, feature: SignatureFeature) -> str:
    """A centre of 1000 on a scale of 0.1 needs four more digits than a centre of 0.1."""
    if not value or not feature.scale:
        return measurement(value)
    return measurement(value, _DIGITS + max(0, round(math.log10(abs(value) / feature.scale))))
