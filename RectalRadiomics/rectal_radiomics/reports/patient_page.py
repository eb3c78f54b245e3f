"""One patient's page: the probability, what drove it, the nomogram, the contours and the model's evidence."""

import math
from contextlib import suppress
from dataclasses import dataclass

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.nomogram import Axis, nomogram
from rectal_radiomics.models.term_values import Row, effect_of, feature_value, format_number
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.names import volume_column
from rectal_radiomics.reports import prediction_text as text
from rectal_radiomics.reports.cases import Case
from rectal_radiomics.reports.nomogram import format_points, nomogram_svg
from rectal_radiomics.reports.overlay import COLOURS
from rectal_radiomics.reports.pages import render_page
from rectal_radiomics.wording import percent

_FEATURES_SHOWN = 15


@dataclass(frozen=True)
class _Driver:
    label: str
    value: str
    points: str
    bar: int
    against_typical: str


@dataclass(frozen=True)
class _Feature:
    column: str
    value: str
    range: str
    share: float


@dataclass(frozen=True)
class _Signature:
    label: str
    total: int
    features: list[_Feature]


def patient_page(model: Model, case: Case) -> str:
    prediction = case.prediction
    details = [text.interval_text(prediction), text.group_text(prediction)]
    if case.contours:
        details.append(text.contour_range_text(case.contours))
    drawing, drivers = None, []
    if any(term.value is not None for term in prediction.terms) or not model.terms:
        drawing = nomogram_svg(model, prediction)
    if prediction.probability is not None:
        axes = sorted(nomogram(model, prediction).axes, key=_influence, reverse=True)
        drivers = [_driver(model, axis) for axis in axes]
    drawn = "".join(picture.svg for picture in case.pictures)
    return render_page(
        "patient.html",
        model=model,
        case=case,
        prediction=prediction,
        text=text,
        percent=percent,
        details=details,
        nomogram=drawing,
        drivers=drivers,
        staging={visit: found for visit, found in case.staging.items() if not _has_vanished(case.row, visit)},
        colours={region: colour for region, colour in COLOURS.items() if colour in drawn},
        signatures=[_signature(term, case) for term in model.signatures],
    )


def _has_vanished(row: Row, visit: str) -> bool:
    return row.get(volume_column(visit, "tumour")) == 0


def _against_typical(axis: Axis) -> float | None:
    """What the patient's value adds to the linear predictor, beyond what a typical patient's does."""
    if axis.term.typical is None or axis.patient is None:
        return None
    return (axis.patient.effect or 0.0) - (effect_of(axis.term, axis.term.typical) or 0.0)


def _influence(axis: Axis) -> tuple[float, float]:
    return abs(_against_typical(axis) or 0.0), axis.patient_points or 0.0


def _driver(model: Model, axis: Axis) -> _Driver:
    assert axis.patient is not None and axis.patient_points is not None
    value = axis.patient.text
    remarks = {"measured from the contour": axis.patient.measured, "outside the range": axis.patient.outside}
    if any(remarks.values()):
        value += f" ({', '.join(filter(remarks.get, remarks))})"
    bar = round(min(max(axis.patient_points, 0), 100))
    return _Driver(axis.term.label, value, format_points(axis.patient_points), bar, _ratio(model, axis))


def _ratio(model: Model, axis: Axis) -> str:
    change = _against_typical(axis)
    if change is None:
        return ""
    factor = format_number(float(f"{math.exp(min(abs(change), 50)):.2g}"))
    if factor == "1":
        return "no difference"
    quantity = "odds"
    if model.baseline:
        quantity = "hazard"
    if change > 0:
        return f"{quantity} {factor}× higher"
    return f"{quantity} {factor}× lower"


def _signature(term: SignatureTerm, case: Case) -> _Signature:
    """With a probability, the features that moved the score most; without one, all their values and no score."""
    scored = case.prediction.probability is not None
    shares = {}
    for value in case.prediction.terms:
        if scored and value.term.name == term.name:
            shares = {feature.column: feature.share for feature in value.features}
    features = []
    for feature in term.features:
        span = " to ".join(map(format_number, feature.range or ()))
        features.append(
            _Feature(feature.column, _value(feature, case.row, scored), span, shares.get(feature.column, 0))
        )
    features.sort(key=lambda feature: -abs(feature.share))
    if scored:
        del features[_FEATURES_SHOWN:]
    return _Signature(term.label, len(term.features), features)


def _value(feature: SignatureFeature, row: Row, scored: bool) -> str:
    with suppress(InputError):  # The result above names the obstacle.
        number = feature_value(feature, row)
        if not math.isnan(number):
            return format_number(number)
        if scored:
            return "not computable; imputed"
        return "not computable"
    return "missing"
