"""The final model beside two of its variants: with later scans, and fitted as the papers did."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from rectal_radiomics.reports.study.figures.curves import calibration_curves
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.performance import CALIBRATION_HEADERS, calibration_cells
from rectal_radiomics.reports.study.wording import decimal, in_sentence, p_phrase, with_interval
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored


def later_scans(result: StudyResult) -> Iterator[Part]:
    later = result.comparator("later")
    if later is None:
        return
    scored, final = result.held_out(later), result.held_out(replace(result.final, members=later.members))
    gain = scored.gain_over(final)
    yield Paragraph(
        f"The model is for use {result.moment}, so features from later scans were kept out of it. With them the "
        f"cross-validated AUC would be {in_sentence(scored.auc)} in place of {decimal(final.auc.value)}: a gain of "
        f"{in_sentence(gain, signed=True)}, {p_phrase(gain.p)}."
    )
    yield Paragraph("For a model that takes them, train with a later --moment.", advice=True)
    models = {result.final.name: final, later.name: scored}
    yield side_by_side(
        "later-scans", f"Without and with later scans, in the {scored.patients:,} patients who had them", models
    )


def as_published(result: StudyResult) -> Iterator[Part]:
    published = result.comparator("published")
    if published is None:
        return
    models = {result.final.name: result.held_out(result.final), published.name: result.held_out(published)}
    yield Paragraph(
        "The papers fit their final model on the scores of the very patients whom the signature was built on. Those "
        "scores are too good, so the probabilities tend to be too extreme for new patients, which a slope below 1 "
        "shows. The stored model was fitted on scores of patients whom the signature had not seen."
    )
    yield side_by_side("as-published", "The stored model beside the papers' way, both cross-validated", models)
    caption = "Cross-validated calibration of the two, with 95% bands."
    yield Figure("calibration-as-published", partial(calibration_curves, models), caption)


def side_by_side(name: str, caption: str, models: Mapping[str, Scored], note: str = "") -> Table:
    rows = [Row((model, with_interval(scored.auc, 3), *calibration_cells(scored))) for model, scored in models.items()]
    return Table(name, caption, ("Model", "AUC (95% CI)", *CALIBRATION_HEADERS), rows, note)
