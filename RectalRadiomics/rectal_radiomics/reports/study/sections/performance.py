"""Every compared model's discrimination, calibration and net benefit, on patients whom it never saw."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from rectal_radiomics.reports.study.figures.curves import calibration_plot, decision_curves, roc_curves
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import (
    decimal,
    in_sentence,
    interval,
    p_value,
    share_with_interval,
    validation_name,
    whole_percent,
    with_interval,
)
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.classification import kappa
from rectal_radiomics.wording import listed

_MOST_CURVES = 9
SHARE_HEADERS = ("Sensitivity", "Specificity", "PPV", "NPV")
CALIBRATION_HEADERS = ("Brier score", "Slope (95% CI)", "Intercept (95% CI)", "Hosmer-Lemeshow p")


def parts(result: StudyResult) -> Iterator[Part]:
    kind = validation_name(result.folds).capitalize()
    models = result.main_scores
    final = models[result.final.name]
    leading = leading_models(result)
    yield Paragraph(_summary(result, leading))
    yield _discrimination(result, models)
    yield Figure("roc", partial(roc_curves, leading), f"{kind} ROC curves, with each model's AUC.{_roc_remark(final)}")
    yield Figure(
        "calibration",
        partial(calibration_plot, final),
        f"{kind} calibration of “{result.final.name}”. The bars below show how the probabilities are spread.",
    )
    yield Table(
        "calibration",
        f"{kind} calibration",
        ("Model", *CALIBRATION_HEADERS),
        [Row((name, *calibration_cells(scored))) for name, scored in models.items()],
        "A lower Brier score is better; giving everyone this cohort's share of the outcome scores "
        f"{final.prevalence * (1 - final.prevalence):.3f}.",
    )
    yield Figure(
        "decision-curve",
        partial(decision_curves, leading),
        "Decision curves. A model is of use at the thresholds where it lies above both acting on all and on none.",
    )
    others = {name: scored for name, scored in models.items() if name not in leading}
    if others:
        yield Figure("roc-others", partial(roc_curves, others), f"{kind} ROC curves of the further models.")
    yield from _at_cutoffs(result, models)


def leading_models(result: StudyResult) -> dict[str, Scored]:
    """All of them, unless one figure could not show so many; then those that every study has."""
    if len(result.main_comparators) <= _MOST_CURVES:
        return result.main_scores
    return {each.name: result.held_out(each) for each in result.main_comparators if each.role != "other"}


def share_cells(scored: Scored) -> list[str]:
    """The cells under ``SHARE_HEADERS``; none for a model without a cut-off."""
    if not scored.has_cutoff:
        return []
    shares = scored.classification
    return [share_with_interval(share) for share in (shares.sensitivity, shares.specificity, shares.ppv, shares.npv)]


def calibration_cells(scored: Scored) -> list[str]:
    """The cells under ``CALIBRATION_HEADERS``."""
    fit = scored.calibration
    return [
        decimal(scored.brier, 3),
        with_interval(fit.slope),
        with_interval(fit.intercept),
        p_value(fit.hosmer_lemeshow_p),
    ]


def _summary(result: StudyResult, models: Mapping[str, Scored]) -> str:
    name, final = result.final.name, models[result.final.name]
    # Within a site, knowing the site can only give 0.5.
    rivals = [rival.name for rival in result.main_comparators[1:] if rival.role != "acquisition"]
    rivals = [rival for rival in rivals if rival in models]
    if math.isnan(final.auc.value):
        return "No two patients with different outcomes could be compared, so there is no AUC."
    text = f"The {validation_name(result.folds)} AUC of “{name}” was {in_sentence(final.auc)}"
    if final.sites is not None:
        text += " within sites"
    if rivals:
        text += ", against " + listed([f"{decimal(models[rival].auc.value)} for “{rival}”" for rival in rivals], 12)
    text += f". Its Brier score was {decimal(final.brier, 3)}"
    if math.isfinite(final.calibration.slope.value):
        text += f" and its calibration slope {in_sentence(final.calibration.slope)}"
    if final.has_cutoff and result.model.cutoffs:
        shares = final.classification
        text += f". At its cut-off, sensitivity was {whole_percent(shares.sensitivity.value)}"
        text += f" and specificity {whole_percent(shares.specificity.value)}"
    return f"{text}."


def _roc_remark(scored: Scored) -> str:
    remark = ""
    if scored.sites is not None:
        remark += " Patients are compared within their site."
    if scored.folds is not None:
        remark += " A curve pools the folds, so the area beneath it can differ a little from the AUC."
    return remark


def _discrimination(result: StudyResult, models: Mapping[str, Scored]) -> Table:
    headers, note = ["Model", "AUC (95% CI)", "Bootstrap 95% CI"], ""
    caption = f"{validation_name(result.folds).capitalize()} discrimination"
    if result.site_index is not None:
        caption += " within sites"
        headers[-1] = "AUC across sites"  # a site's few patients in one fold are too few to resample
        note = "Across sites, a model is also rewarded for knowing where a patient was scanned. "
    if result.kind == "train" and result.site_index is not None:
        note += "Every model, the comparators too, had an intercept for each site where their rates differed. "
    if result.final.apparent:
        headers += ["Features", "Apparent AUC"]
        note += "The apparent AUC is measured on the patients whom the model was fitted on, and is optimistic."
    rows = []
    for comparator in result.main_comparators:
        scored = models[comparator.name]
        cells = [comparator.name, with_interval(scored.auc, 3)]
        if scored.sites is None:
            cells.append(interval(scored.bootstrap_auc(result.settings.seed), 3))
        else:
            cells.append(decimal(scored.across_sites().auc.value, 3))
        if result.final.apparent:
            cells.append(str(len(comparator.columns)))
        if result.final.apparent and comparator.apparent:
            cells.append(decimal(result.of_one_fit(comparator.apparent).auc.value, 3))
        rows.append(Row(cells))
    return Table("discrimination", caption, headers, rows, note.strip())


def _at_cutoffs(result: StudyResult, models: Mapping[str, Scored]) -> Iterator[Part]:
    rows = []
    for name, scored in models.items():
        if scored.has_cutoff:
            shares, agreement = scored.classification, kappa(scored.outcome, scored.called_high)
            others = (share_with_interval(shares.accuracy), decimal(shares.f1), decimal(agreement.value))
            rows.append(Row((name, *share_cells(scored), *others)))
    if not rows:
        return
    caption = "Performance at the stored cut-off"
    note = f"Positive means “{result.outcome_labels[1]}”. In brackets are 95% intervals. "
    note += "κ is agreement with the outcome."
    if result.folds is not None:
        caption = "Cross-validated performance at the cut-off"
        note += " Each patient's cut-off was set without that patient."
    if result.site_index is not None:
        note += " These figures are over all sites together, so the site alone can earn them in part."
    yield Table("classification", caption, ("Model", *SHARE_HEADERS, "Accuracy", "F1", "κ"), rows, note)
