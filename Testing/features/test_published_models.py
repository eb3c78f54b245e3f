"""The published signatures, against the papers' formulas worked by hand."""

import math

import pytest

from rectal_radiomics.features.extraction import block_columns
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.models.term_values import read_term
from rectal_radiomics.names import feature_column

PROTOCOLS = {
    "survival": "survival",
    "response": "response",
    "response-reference": "response",
    "perineural": "perineural",
}


@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_term_is_a_column_of_the_shipped_protocol(name):
    model, extraction = load_model(name), load_protocol(PROTOCOLS[name]).extraction
    assert (model.protocol, model.extraction.fingerprint) == (PROTOCOLS[name], extraction.fingerprint)
    for column in model.feature_columns:
        assert column in block_columns(extraction, feature_column(column).block)


@pytest.mark.parametrize("name", PROTOCOLS)
def test_no_probability_comes_from_the_paper_alone(name):
    model = load_model(name)
    assert (model.status, model.intercept) == ("needs tuning", None)
    assert model.gaps
    assert predict_row(model, dict.fromkeys(model.feature_columns, 1.0), synthetic=False).probability is None


def score(name, values):
    """For values that are already scaled, by the papers' own names."""
    (term,) = load_model(name).signatures
    features = tuple(feature.model_copy(update={"centre": 0.0, "scale": 1.0}) for feature in term.features)
    assert {feature.published_as for feature in features} == values.keys()
    row = {feature.column: values[feature.published_as] for feature in features}
    return read_term(term.model_copy(update={"features": features}), row).value


def test_survival_formula():
    values = {
        "LAVA2(Hist_Skewness)": 1,  # +0.106
        "LAVA3(HLL_HistMax)": 2,  # -0.058
        "LAVA3(GLCM_DifferenceEntropy)": 3,  # +0.066
        "T1w(LongRunEmphasis)": 4,  # +0.268
        "T1w(HLH_HistMax)": 5,  # +0.250
        "T2w(LongRunEmphasis)": 6,  # -0.492
        "T2(HLH_Hist40%)": 7,  # +0.350
        "ADC(GLCM_InfMeasCorr)": 8,  # -0.736
    }
    assert score("survival", values) == pytest.approx(-0.664 - 0.246)


def test_response_formula():
    values = {
        "Sum entropy, sigma 0.65": 6,  # +8.7
        "Surface to volume ratio, sigma 0.7": 0.3,  # +0.1701
        "Entropy, sigma 0.5": 2.5,  # -0.365
        "High grey level run emphasis, sigma 0.6": 2000,  # +2.54
        "Sum variance, sigma 0.65": 900,  # +1.134
        "Mean intensity, sigma 0.65": 400,  # -0.1828
        "High grey level run emphasis 1, sigma 0.6": 1e5,  # +0.0316
        "Cluster tendency, sigma 0.65": 1e15,  # +0.0237
    }
    assert score("response", values) == pytest.approx(12.0516)
    assert [(term.name, term.coefficient) for term in load_model("response").terms] == [
        ("rad_score", 1),
        ("age", -0.0077),
    ]


def test_perineural_formula():
    values = {
        "GreyLevelNonuniformity_AllDirection_offset1_SD": 1,  # +0.281
        "LongRunHighGreyLevelEmphasis_angle90_offset7": 2,  # -0.556
        "LongRunEmphasis_AllDirection_offset1_SD": 3,  # +0.591
        "ClusterShade_AllDirection_offset1_SD": 4,  # +0.944
        "Compactness2": 5,  # +1.665
        "ShortRunLowGreyLevelEmphasis_AllDirection_offset1_SD": 6,  # +0.714
        "Percentile95": 7,  # -2.961
        "GLCMEntropy_AllDirection_offset7_SD": 8,  # +1.584
        "ClusterProminence_angle45_offset1": 9,  # -7.461
        "ShortRunEmphasis_AllDirection_offset4_SD": 10,  # +5.010
        "LongRunEmphasis_angle45_offset1": 11,  # -5.896
        "Correlation_AllDirection_offset7_SD": 12,  # -6.024
        "LongRunEmphasis_angle90_offset7": 13,  # -5.616
    }
    assert score("perineural", values) == pytest.approx(-0.533 - 17.725)
    signature, stage = load_model("perineural").terms
    odds_ratios = math.exp(signature.coefficient), math.exp(stage.levels[1].coefficient - stage.levels[0].coefficient)
    assert odds_ratios == pytest.approx((2.22, 6.39), rel=1e-5)
