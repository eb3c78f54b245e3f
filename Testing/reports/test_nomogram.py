"""The drawing, read back as a person with a ruler would."""

import itertools
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given

from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.reports.cases import Case
from rectal_radiomics.reports.nomogram import nomogram_svg
from rectal_radiomics.reports.patient_page import patient_page
from rectal_radiomics.reports.ticks import text_width
from support.example_models import ROW, made_up_model, models_with_rows


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def test_a_ruler_on_the_drawing_gives_the_values_and_the_probability():
    model = made_up_model()
    svg = nomogram_svg(model, predict_row(model, ROW, synthetic=False))
    labels = [
        (float(e.get("x")), float(e.get("y")), e.text)
        for e in elements(svg, "text")
        if e.get("text-anchor") == "middle"
    ]
    score, age, cea, stage, total, probability = (
        (float(e.get("cx")), float(e.get("cy"))) for e in elements(svg, "circle")
    )

    def read(x, top, bottom, straighten=float):
        scale = [
            (at, straighten(float(text.replace("−", "-").rstrip("%")))) for at, y, text in labels if top < y < bottom
        ]
        return np.polyval(np.polyfit(*zip(*scale, strict=True), 1), x)

    def under(dot, straighten=float):
        return read(dot[0], dot[1], dot[1] + 25, straighten)

    assert (under(score), under(age), math.exp(under(cea, math.log))) == pytest.approx((0.7, 60, 12), rel=2e-3)
    assert sum(read(dot[0], 0, 30) for dot in (score, age, cea, stage)) == pytest.approx(under(total), abs=0.02)
    assert total[0] == probability[0]
    assert under(probability, lambda p: math.log(p / (100 - p))) == pytest.approx(-0.692453, abs=1e-3)


@given(models_with_rows())
def test_any_model_draws_without_overlapping_labels(case):
    model, row = case
    svg = nomogram_svg(model, predict_row(model, row, synthetic=False), width=640)
    ticks = [e for e in elements(svg, "text") if e.get("text-anchor") == "middle"]
    assert ticks or not case[0].terms
    for first, second in itertools.combinations(ticks, 2):
        if first.get("y") == second.get("y"):
            assert abs(float(first.get("x")) - float(second.get("x"))) >= text_width(first.text + second.text, 12) / 2


def test_a_model_without_terms_draws_and_gives_its_base_rate():
    model = made_up_model(terms=[], intercept=-math.log(4), covariance=None, cutoffs=[])
    prediction = predict_row(model, {}, synthetic=False)
    assert "20.0%" in nomogram_svg(model, prediction)
    assert "20.0%" in patient_page(model, Case("P1", {"patient": "P1"}, prediction))


def test_the_page_has_the_result_and_keeps_users_text_as_text():
    model = made_up_model(title="<i>model</i>")
    page = patient_page(model, Case("<b>P1", ROW, predict_row(model, ROW, synthetic=False)))
    for expected in (
        "33.3%",
        "95% interval 19.5% to 50.8%",
        "High-probability group: at or above the cut-off of 25.0%, which the interval spans",
        "&lt;b&gt;P1",
        "<svg",
        "Made up",
    ):
        assert expected in page
    assert "odds 3.9× higher" in page  # exp(1.5 * (0.7 + 0.2))
    assert "<i>" not in page
    assert page.count("not a medical device") == 1
