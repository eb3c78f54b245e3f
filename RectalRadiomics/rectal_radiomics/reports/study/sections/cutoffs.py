"""Other cut-offs for the final model, and every model's confusion matrix."""

from collections.abc import Iterator, Mapping

from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.performance import SHARE_HEADERS, share_cells
from rectal_radiomics.reports.study.wording import decimal
from rectal_radiomics.training.evaluation.cutoffs import USUAL_TARGETS, at_target, cutoff_for
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored

COUNT_HEADERS = ("True positive", "False negative", "False positive", "True negative")


def parts(result: StudyResult) -> Iterator[Part]:
    if not result.model.terms:
        return
    yield _targets(result)
    if result.kind == "train":
        yield Paragraph("To store one of these, train with an option such as --cutoff sensitivity=0.9.", advice=True)
    models = result.main_scores
    rows = list(count_rows(models))
    note = f"Positive means “{result.outcome_labels[1]}”."
    if result.folds is not None:
        note += " Counts are of held-out patients, averaged over the repeats."
    if rows:
        yield Table("confusion", "Confusion matrices at the cut-off", ("Model", *COUNT_HEADERS), rows, note)


def count_rows(models: Mapping[str, Scored], *, indented: bool = False) -> Iterator[Row]:
    """For each model with a cut-off, its name and the cells under ``COUNT_HEADERS``."""
    for name, scored in models.items():
        if scored.has_cutoff:
            high, y = scored.called_high.mean(axis=0), scored.outcome
            counts = (high[y].sum(), (1 - high[y]).sum(), high[~y].sum(), (1 - high[~y]).sum())
            yield Row((name, *(f"{round(count, 1):g}" for count in counts)), indented)


def _targets(result: StudyResult) -> Table:
    final = result.held_out(result.final)
    rows = []
    for target in USUAL_TARGETS:
        name = f"{target.measure.capitalize()} of {target.share:.0%}"
        rows.append(Row((name, decimal(cutoff_for(final, target), 3), *share_cells(at_target(final, target)))))
    note = "The cut-offs were set on these same patients, so the figures beside them are optimistic."
    if result.folds is not None:
        note = "For the figures beside it, each cut-off was set again without the patient's fold."
    caption = f"Cut-offs of “{result.final.name}” for a target sensitivity or specificity"
    return Table("target-cutoffs", caption, ("Target", "Cut-off", *SHARE_HEADERS), rows, note)
