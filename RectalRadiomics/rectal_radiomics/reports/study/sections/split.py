"""One division into training and test patients, as the papers report."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.reports.study.figures.curves import roc_curves
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.patients import characteristics
from rectal_radiomics.reports.study.sections.performance import SHARE_HEADERS, share_cells
from rectal_radiomics.reports.study.views import called_high, of_one_fit
from rectal_radiomics.reports.study.wording import decimal, with_interval
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.classification import classification
from rectal_radiomics.training.statistics.discrimination import auc, auc_interval
from rectal_radiomics.wording import counted


def parts(result: StudyResult) -> Iterator[Part]:
    models = {comparator.name: comparator.split for comparator in result.comparators if comparator.split}
    if result.split is None or not models:
        return
    y, test = result.outcome, result.split.test
    yield Paragraph(
        f"The patients were also divided once, {result.split.description}. Every step was learned on "
        f"{counted(int((~test).sum()), 'patient')} and tested on the other {test.sum():,}. One split rests on fewer "
        "patients than cross-validation, and varies more; it is given for comparison with published studies."
    )
    rows = []
    for name, predictions in models.items():
        scored, called = of_one_fit(result, predictions), called_high(predictions)
        cells = [name, decimal(auc(*scored.among(~test)), 3), with_interval(auc_interval(*scored.among(test)), 3)]
        if called is not None:
            cells += share_cells(classification(y[test], called[test], result.weights[test]))
        rows.append(Row(cells))
    yield Table(
        "Performance in the single split",
        ("Model", "Training AUC", "Test AUC (95% CI)", *SHARE_HEADERS),
        rows,
        "The last four columns are of the test patients, at the cut-off set in training.",
    )
    for side, members, remark in (("training", ~test, ", which are optimistic"), ("test", test, "")):
        curves = {name: of_one_fit(result, model).among(members) for name, model in models.items()}
        yield Figure(f"roc-{side}", roc_curves(curves), f"ROC curves of the {side} patients{remark}.")
    outcome = Variable("Outcome", y.astype(np.float64), result.outcome_labels)
    yield characteristics("Training and test patients", (outcome, *result.clinical), test, ("Training", "Test"))
