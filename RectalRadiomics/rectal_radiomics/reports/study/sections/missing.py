"""How many clinical values were missing, and whether imputing them changed the result."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.variants import side_by_side
from rectal_radiomics.reports.study.wording import count_and_share
from rectal_radiomics.training.evaluation.results import StudyResult


def parts(result: StudyResult) -> Iterator[Part]:
    gaps = np.array([np.isnan(variable.values) for variable in result.clinical])
    if not gaps.any():
        return
    y, complete = result.outcome, gaps.sum(axis=0) == 0
    yield Paragraph(
        f"One or more clinical values were missing for {count_and_share(int((~complete).sum()), len(y))} of the "
        "patients. They were kept, with those values imputed from each fold's training patients."
    )
    rows = []
    for variable, gap in zip(result.clinical, gaps, strict=True):
        counts = [count_and_share(int(among.sum()), len(among)) for among in (gap, gap[~y], gap[y])]
        rows.append(Row((variable.name, *counts)))
    yield Table("missing", "Missing clinical values", ("Column", "All patients", *result.outcome_labels), rows)

    if len(set(y[complete])) < 2:
        yield Paragraph("Too few patients have every value for a complete-case comparison.")
        return
    final, count = result.held_out(result.final), f"{complete.sum():,}"
    models = {f"Imputed, all {len(y):,} patients": final, f"Imputed, the {count} complete": final.among(complete)}
    note = ""
    refitted = result.comparator("complete")
    if refitted:
        models[f"Complete cases only, {count}"] = result.held_out(refitted)
        note = "For the last row, every step was learned on complete cases alone, in the same folds."
    yield side_by_side("complete-cases", "Imputation beside a complete-case analysis", models, note)
