import base64
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.reports.study.contents import build_report
from rectal_radiomics.reports.study.page import write_page
from rectal_radiomics.training.evaluation.judging import judge
from rectal_radiomics.training.evaluation.results import ClosedTest, Predictions, Tuning
from support.study_results import COLUMNS, study_result

AWKWARD = "_<b>$x^$ 直肠&"
FIGURES = (
    "nomogram patient-flow roc decision-curve calibration radar roc-subgroups roc-training roc-test kaplan-meier "
    "lasso-path waterfall violin correlation feature-sources"
)
pytestmark = pytest.mark.filterwarnings("error")


def awkward_result():
    return study_result({"combined": 1.5, "clinical": 0.5, "signature": 1}, name=AWKWARD, columns=(*COLUMNS, AWKWARD))


def bare(result, **changes):
    nothing = {"signature": None, "split": None, "survival": None, "subgroups": (), "readings": (), "clinical": ()}
    return replace(result, **nothing | changes)


def write_report(result, out):
    write_page(build_report(result, judge(result)), out)


def written(result, out):
    write_report(result, out)
    return (out / "report.html").read_text(encoding="utf-8")


def files(out):
    return {path.relative_to(out): path.read_bytes() for path in out.rglob("*.*")}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    return out, written(awkward_result(), out)


def test_every_figure_is_a_vector_file_and_is_in_the_page(full):
    out, page = full
    downloads = dict(re.findall(r'download="([^"]+)" href="data:image/svg\+xml;base64,([^"]+)"', page))
    assert set(downloads) >= {f"{name}.svg" for name in FIGURES.split()}
    for name, content in downloads.items():
        svg = (out / "figures" / name).read_bytes()
        assert base64.b64decode(content) == svg
        assert b"<image" not in svg
        assert "synthetic" in "".join(ElementTree.fromstring(svg).itertext()).lower()


def test_the_page_needs_nothing_else(full):
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)"', full[1]))
    assert "<script" not in full[1]


def test_users_text_stays_text(full):
    out, page = full
    assert "<b>" not in page
    for name in ("nomogram", "patient-flow", "waterfall", "correlation", "roc-subgroups"):
        assert AWKWARD in "".join(ElementTree.parse(out / "figures" / f"{name}.svg").getroot().itertext())


def test_it_opens_with_the_synthetic_label_and_the_verdict_and_disclaims_once(full):
    page = full[1]
    assert page.index("Synthetic data") < page.index("<h1") < page.index("Verdict") < page.index("<svg")
    assert page.count(DISCLAIMER) == 1
    assert "Features were scaled." in page
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r"<[^>]*>", " ", page))


def test_the_same_result_gives_the_same_bytes_whatever_the_users_style(full, tmp_path):
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True}):
        report = build_report(awkward_result(), judge(awkward_result()))
        write_page(replace(report, sections=report.sections[:2]), tmp_path)
    drawn = files(tmp_path / "figures")
    assert len(drawn) == 4
    assert drawn.items() <= files(full[0] / "figures").items()


def test_no_signal_is_a_verdict_without_a_nomogram(tmp_path):
    result = bare(study_result({"signature": 1}), synthetic=False)
    flat = Predictions(*np.full((2, 2, 200), 1 / 3))
    model = result.model.model_copy(update={"terms": (), "cutoffs": ()})
    page = written(replace(result, model=model, comparators=(replace(result.final, held_out=flat),)), tmp_path)
    assert "Not shown" in page
    assert "0.500 (0.500 to 0.500)" in page
    assert "Synthetic" not in page
    assert not (tmp_path / "figures" / "nomogram.svg").exists()


def test_validating_a_model_without_a_cutoff_claims_none(tmp_path):
    result = study_result({"stored": 1})
    p = result.final.held_out.probability[:1]
    stored = replace(result.final, held_out=Predictions(p, np.full(p.shape, np.nan)), apparent=None)
    page = written(bare(result, kind="validate", folds=None, comparators=(stored,)), tmp_path)
    assert f"validation AUC is {roc_auc_score(result.outcome, p[0]):.2f}" in page
    assert not re.search("ross-validat|Wilson|Apparent|stored cut-off", page)


def test_tuning_shows_its_closed_tests(tmp_path):
    tests = (ClosedTest("original model", 12.5, 3, 0.0058, False), ClosedTest("new intercept", 1, 2, 0.61, True))
    tuning = Tuning("new intercept", tests, (), {"new intercept": 9, "full refit": 1})
    page = written(bare(study_result({"tuned": 1, "original": 1}), kind="tune", tuning=tuning), tmp_path)
    assert "original model</th><td>12.50</td><td>3</td><td>0.006</td><td></td>" in page
    assert "<td>0.61</td><td>✓</td>" in page
