"""The final model within each subgroup, at that subgroup's own cut-off."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.reports.study.figures.curves import roc_curves
from rectal_radiomics.reports.study.parts import Figure, Part, Row, Table
from rectal_radiomics.reports.study.sections.performance import SHARE_HEADERS, share_cells
from rectal_radiomics.reports.study.views import called_high, held_out, validation_name
from rectal_radiomics.reports.study.wording import decimal, with_interval
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.classification import classification
from rectal_radiomics.training.statistics.discrimination import auc_interval


def parts(result: StudyResult) -> Iterator[Part]:
    final, called = result.final, called_high(result.final.held_out)
    cutoffs = final.apparent.cutoff if final.apparent else final.held_out.cutoff[0]
    rows, curves = [], {}
    for subgroup in result.subgroups:
        members = subgroup.members
        if not members.any():
            continue
        y = result.outcome[members]
        curves[subgroup.name] = held_out(result, final).among(members)
        cells = [subgroup.name, f"{len(y):,} ({y.sum():,})", with_interval(auc_interval(*curves[subgroup.name]))]
        if called is not None:
            cells.append(", ".join(decimal(cutoff, 3) for cutoff in np.unique(cutoffs[members])))
            cells += share_cells(classification(y, called[:, members], result.weights[members]))
        rows.append(Row(cells))
    if rows:
        kind = validation_name(result).capitalize()
        yield Table(
            f"{kind} performance of “{final.name}” by subgroup",
            ("Subgroup", f"Patients ({result.outcome_labels[1]})", "AUC (95% CI)", "Cut-off", *SHARE_HEADERS),
            rows,
            "The cut-off shown is the final model's; each validation fit set its own." * (result.folds is not None),
        )
        yield Figure("roc-subgroups", roc_curves(curves), f"{kind} ROC curves by subgroup.")
