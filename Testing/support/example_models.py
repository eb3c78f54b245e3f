"""Models with made-up numbers, for arithmetic by hand and for drawing."""

from hypothesis import strategies as st

from rectal_radiomics.models.model import Model

MEAN = "pre_tumour_t2w_original_firstorder_Mean"
CONTRAST = "post_tumour_t2w_original_glcm_Contrast"
ROW = {MEAN: 130.0, CONTRAST: 4.0, "age": "60", "cea": "12", "cT": "T3"}


def made_up_model(**changes):
    """One dominant, one negative, one skewed and one categorical predictor."""
    signature = {"kind": "signature", "name": "rad_score", "label": "Rad-score", "coefficient": 1.5, "intercept": -0.2}
    signature |= {"range": [-2.6, 2.1], "typical": -0.2}
    signature["features"] = [
        {"column": MEAN, "weight": 0.5, "centre": 100, "scale": 20, "range": [50, 150]},
        {"column": CONTRAST, "weight": -0.3, "centre": 6, "scale": 4, "fill": 8},
    ]
    age = {"kind": "number", "name": "age", "label": "Age", "unit": "years", "coefficient": -0.03}
    cea = {"kind": "number", "name": "cea", "label": "CEA", "unit": "ng/mL", "coefficient": -0.5, "transform": "log"}
    levels = [{"name": name, "coefficient": value} for name, value in (("T2", 0), ("T3", -0.7), ("T4", -1.6))]
    document = {
        "name": "made-up",
        "title": "A made-up model",
        "outcome": "pathological complete response",
        "status": "ready",
        "origin": {"summary": "Made up for tests."},
        "intercept": 2.0,
        "terms": [
            signature,
            age | {"range": [28, 84], "limits": [0, 120], "typical": 62},
            cea | {"range": [0.4, 310], "typical": 4},
            {"kind": "category", "name": "cT", "label": "T stage", "stage": "T", "levels": levels, "typical": "T3"},
        ],
        "covariance": [[v * (i == j) for j in range(6)] for i, v in enumerate((0.04, 0.01, 1e-5, 0.001, 0.05, 0.09))],
        "residual_variance": 0.0,
        "cutoffs": [{"probability": 0.5, "term": "cT", "levels": ["T2"]}, {"probability": 0.25}],
    }
    return Model.parse(document | changes, "the test")


@st.composite
def models_with_rows(draw):
    """Any mix of terms, and a patient who may lie outside their ranges."""
    coefficients = st.integers(-3000, 3000).map(lambda n: n / 1000)
    terms, row = [], {}
    for number, kind in enumerate(
        draw(st.lists(st.sampled_from(["none", "log", "category", "signature"]), max_size=7))
    ):
        term = {"name": f"x{number}", "label": draw(st.text(min_size=1, max_size=40))}
        low = draw(st.floats(0.01, 50))
        span = [low, low * draw(st.floats(1, 300))]
        value = draw(st.floats(low / 2, span[1] * 1.5))
        if kind == "category":
            levels = [{"name": f"L{n}", "coefficient": draw(coefficients)} for n in range(draw(st.integers(2, 6)))]
            term |= {"kind": kind, "levels": levels}
            row[term["name"]] = draw(st.sampled_from(levels))["name"]
        elif kind == "signature":
            features = [{"column": f"f{number}", "weight": 1, "centre": 0, "scale": span[1]}]
            term |= {"kind": kind, "coefficient": draw(coefficients), "intercept": 0, "features": features}
            term["range"] = [low / span[1], 1]
            row[f"f{number}"] = value
        else:
            coefficient = draw(coefficients) / (span[1] if kind == "none" else 1)
            term |= {"kind": "number", "transform": kind, "coefficient": coefficient, "range": span}
            row[term["name"]] = value
        terms.append(term)
    return made_up_model(terms=terms, intercept=draw(coefficients), covariance=None, cutoffs=[]), row
