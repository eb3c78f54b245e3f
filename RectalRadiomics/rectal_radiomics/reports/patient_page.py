"""One patient's page: the probability, what drove it, the nomogram, the contours and the model's origin."""

import math
from contextlib import suppress

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.nomogram import Axis, nomogram
from rectal_radiomics.models.term_values import effect_of, feature_value, format_number
from rectal_radiomics.models.terms import SignatureFeature, SignatureTerm
from rectal_radiomics.reports.cases import Case
from rectal_radiomics.reports.nomogram import format_points, nomogram_svg
from rectal_radiomics.reports.overlay import COLOURS
from rectal_radiomics.reports.pages import render_page
from rectal_radiomics.reports.prediction_text import contour_range_text, group_text, interval_text, tumour_volumes
from rectal_radiomics.wording import percent

_FEATURES_SHOWN = 15


def patient_page(model: Model, case: Case) -> str:
    prediction, probability = case.prediction, case.prediction.probability
    details = [interval_text(prediction), group_text(prediction)]
    details += [contour_range_text(case.contours)] if case.contours else []
    axes = nomogram(model, prediction).axes if probability is not None else ()
    return render_page(
        "patient.html",
        model=model,
        patient=case.patient,
        synthetic=case.synthetic,
        prediction=prediction,
        probability=None if probability is None else percent(probability),
        details=details,
        nomogram=nomogram_svg(model, prediction) if any(term.value is not None for term in prediction.terms) else None,
        drivers=[_driver(axis) for axis in sorted(axes, key=_influence, reverse=True)],
        volumes=tumour_volumes(case.row),
        pictures=case.pictures,
        colours={
            region: colour for region, colour in COLOURS.items() if any(colour in svg for _, svg in case.pictures)
        },
        notes=case.notes,
        signatures=[_signature(term, case, scored=probability is not None) for term in model.signatures if case.row],
    )


def _against_typical(axis: Axis) -> float | None:
    if axis.term.typical is None or axis.patient is None:
        return None
    return (axis.patient.effect or 0.0) - (effect_of(axis.term, axis.term.typical) or 0.0)


def _influence(axis: Axis) -> tuple[float, float]:
    return abs(_against_typical(axis) or 0.0), axis.patient_points or 0.0


def _driver(axis: Axis) -> dict[str, object]:
    assert axis.patient is not None and axis.patient_points is not None
    remarks = ["measured from the contour"] * axis.patient.measured + ["outside the range"] * axis.patient.outside
    change, odds = _against_typical(axis), ""
    if change is not None:
        factor = format_number(math.exp(min(abs(change), 50)))
        odds = "no difference" if factor == "1" else f"odds {factor}× {'higher' if change > 0 else 'lower'}"
    return {
        "label": axis.term.label,
        "value": axis.patient.text + (f" ({', '.join(remarks)})" if remarks else ""),
        "points": format_points(axis.patient_points),
        "bar": round(min(max(axis.patient_points, 0), 100)),
        "odds": odds,
    }


def _signature(term: SignatureTerm, case: Case, *, scored: bool) -> dict[str, object]:
    read = next((value.features for value in case.prediction.terms if value.term is term), ())
    shares = {value.column: value.share for value in read if scored}

    def describe(feature: SignatureFeature) -> tuple[float, dict[str, str]]:
        value, share = "missing", shares.get(feature.column, 0.0)
        with suppress(InputError):  # The result above names the obstacle.
            number = feature_value(feature, case.row)
            value = "not computable" if math.isnan(number) else format_number(number)
        span = " to ".join(map(format_number, feature.range or ()))
        return abs(share), {
            "column": feature.column,
            "value": value,
            "range": span,
            "share": f"{share:+.3f}".replace("-", "−"),
        }

    described = sorted(map(describe, term.features), key=lambda pair: -pair[0])
    shown = described[:_FEATURES_SHOWN] if scored else described
    return {"label": term.label, "total": len(described), "rows": [cells for _, cells in shown]}
