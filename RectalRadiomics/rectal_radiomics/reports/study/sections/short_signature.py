"""A signature short enough to print, and what it costs."""

from collections.abc import Iterator

from rectal_radiomics.reports.study.parts import Paragraph, Part
from rectal_radiomics.reports.study.sections.formula import formula, weight_table
from rectal_radiomics.reports.study.sections.model import coefficient_table
from rectal_radiomics.reports.study.wording import decimal, in_sentence, p_phrase
from rectal_radiomics.training.evaluation.comparators import SHORT
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.wording import counted


def parts(result: StudyResult) -> Iterator[Part]:
    short, full = result.comparator("short"), result.comparator("full")
    if not (short or full):
        return
    short, full = short or result.final, full or result.final
    if not short.columns:
        return
    scored, against = result.held_out(short), result.held_out(full)
    change = scored.auc_difference(against)
    text = (
        f"With a plain sum of {counted(len(short.columns), 'feature')} in place of the full signature of "
        f"{len(full.columns):,}, the cross-validated AUC was {in_sentence(scored.auc)} against "
        f"{decimal(against.auc.value)}: a change of {in_sentence(change, signed=True)}, {p_phrase(change.p)}."
    )
    if result.short_model is None:
        yield Paragraph(f"{text} The short signature is the one that was stored.")
        return
    yield Paragraph(text)
    yield Paragraph(f"To store this model instead, train with --most-features {SHORT}.", advice=True)
    (term,) = result.short_model.signatures
    yield formula(term)
    yield weight_table("short-signature", "The short signature's features", term, {})
    yield coefficient_table("short-model", "The model with the short signature", result.short_model)
