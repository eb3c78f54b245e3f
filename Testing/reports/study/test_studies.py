"""Each of the five studies, from its page's command to every output that the page names for its paper."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from rectal_radiomics.cli.main import main
from rectal_radiomics.reports.study.contents import build_report
from support.study_tables import with_quick_recipes

PAGES = Path(__file__).resolve().parents[3] / "docs" / "studies"
PATIENTS = 90
REFERENCE = "moddicom-sigma-0-5-mm-2D_firstorder_Skewness", "moddicom-sigma-0-5-mm-2D_firstorder-bins25_NaturalEntropy"


def cohort(noise=0.0):
    """Everything follows one hidden resistance to treatment; ``noise`` gives a second reading of the features."""
    random = np.random.default_rng(0)
    hidden = random.normal(size=PATIENTS)

    def graded(prefix, lowest, highest):
        share = expit(hidden + random.normal(size=PATIENTS))
        return [f"{prefix}{lowest + int(value)}" for value in share * (highest - lowest + 1)]

    def event(slope):
        return (random.random(PATIENTS) < expit(slope * hidden)).astype(int)

    columns = {"patient": [f"P{number}" for number in range(PATIENTS)], "pcr": event(-3)}
    columns |= {"node_metastasis": event(3), "perineural_invasion": event(3), "age": random.integers(35, 85, PATIENTS)}
    columns |= {name: graded("T", 2, 4) for name in ("cT", "mT", "ymrT", "yT", "ypT")}
    columns |= {name: graded("N", 0, 1) for name in ("cN", "ymrN", "yN", "ypN")}
    columns |= {name: graded("TRG", 1, 4) for name in ("mrTRG", "TRG")}
    months = random.exponential(70 * np.exp(-1.5 * hidden)) + 1
    columns |= {"death": (months < 100).astype(int), "survival_months": months.clip(max=100).round()}
    columns |= {"positive_node_ratio": random.random(PATIENTS).round(2), "surgery": ["LAR", "APR"] * (PATIENTS // 2)}
    columns |= {"pre_t2w_acquisition_te_ms": 104, "pre_t2w_acquisition_pixel_mm": 0.6}
    names = [f"pre_tumour_t2w_{name}" for name in REFERENCE]
    for visit in ("pre", "post", "delta"):
        names += [f"{visit}_{region}_t2w_original_glcm_Contrast" for region in ("tumour", "mesorectum")]
    features = hidden[:, None] + random.normal(size=(PATIENTS, len(names)))
    features += noise * random.normal(size=features.shape)
    return pd.DataFrame(columns | dict(zip(names, features.T, strict=True)))


@pytest.mark.parametrize("study", ["nodes", "survival", "response", "perineural", "delta"])
def test_a_study_gives_every_table_and_figure_that_its_page_names(study, tmp_path, monkeypatch):
    page = (PAGES / f"{study}.md").read_text(encoding="utf-8").replace("\\\n", " ")
    command = shlex.split(re.search(r"^rectal-radiomics (train .+)", page, re.M)[1])
    monkeypatch.chdir(tmp_path)
    cohort().to_csv(f"{study}.csv", index=False)
    if study in ("survival", "perineural"):
        cohort(noise=0.2)[:30].to_csv("again.csv", index=False)
        command += ["--retest", "again.csv"]
    reports = []
    hook = "rectal_radiomics.verbs.study_files.write_report"
    monkeypatch.setattr(hook, lambda result, verdicts, *_: reports.append(build_report(result, verdicts)))
    with_quick_recipes(monkeypatch, folds=2)
    assert main(command) == 0

    mapping = page.partition("## The paper's tables and figures")[2].partition("\n## ")[0]
    tables, figures = (re.findall(rf"`([a-z][a-z0-9-]+){ending}`", mapping) for ending in ("", r"\.svg"))
    assert len(tables) > 2 < len(figures)
    assert set(tables) <= {table.name for table in reports[0].tables}
    assert set(figures) <= {figure.name for figure in reports[0].figures}
    assert reports[0].verdicts[0].answer == "Yes"
