"""How much a patient's probability owes to the luck of the training cohort."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from rectal_radiomics.reports.study.figures.curves import instability_plot
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part
from rectal_radiomics.reports.study.wording import whole_percent
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.statistics.instability import instability


def parts(result: StudyResult) -> Iterator[Part]:
    final = result.final.apparent
    if result.refitted is None or final is None or not result.model.terms:
        return
    found = instability(final.probability, result.refitted, result.settings.folds, final.cutoff)
    yield Paragraph(
        f"Trained on another cohort of this size, the model would move a patient's probability by about "
        f"{100 * np.mean(found.mean_change):.0f} percentage points on average, and put "
        f"{whole_percent(float(np.mean(found.regrouped)))} of patients on the other side of the cut-off. This "
        f"is estimated from how the {len(result.refitted)} validation fits differ."
    )
    draw = partial(instability_plot, final.probability, found.low, found.high)
    yield Figure("instability", draw, "Instability of each patient's probability.")
