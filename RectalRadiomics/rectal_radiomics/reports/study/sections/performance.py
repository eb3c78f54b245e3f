"""Every compared model's discrimination, calibration and net benefit, on patients whom it never saw."""

from collections.abc import Iterator

import numpy as np

from rectal_radiomics.reports.study.figures.curves import calibration_plot, decision_curves, roc_curves
from rectal_radiomics.reports.study.figures.radar import radar_chart
from rectal_radiomics.reports.study.parts import Figure, Part, Row, Table
from rectal_radiomics.reports.study.views import called_high, held_out, of_one_fit, validation_name
from rectal_radiomics.reports.study.wording import decimal, interval, p_value, share_with_interval, with_interval
from rectal_radiomics.training.evaluation.results import Comparator, StudyResult
from rectal_radiomics.training.statistics.calibration import brier, calibration
from rectal_radiomics.training.statistics.classification import Classification, classification, kappa
from rectal_radiomics.training.statistics.discrimination import auc, auc_bootstrap, auc_interval

SHARE_HEADERS = ("Sensitivity", "Specificity", "PPV", "NPV")


def parts(result: StudyResult) -> Iterator[Part]:
    y, folds, kind = result.outcome, result.folds, validation_name(result).capitalize()
    fitted = result.final.apparent is not None
    yield Table(
        f"{kind} discrimination",
        ("Model", "AUC (DeLong 95% CI)", "Bootstrap 95% CI", *(("Features", "Apparent AUC") if fitted else ())),
        [Row(_discrimination(result, comparator)[: 5 if fitted else 3]) for comparator in result.comparators],
        "The apparent AUC is measured on the patients whom the model was fitted on, and is optimistic." * fitted,
    )
    probabilities = {comparator.name: comparator.held_out.probability for comparator in result.comparators}
    curves = {comparator.name: held_out(result, comparator) for comparator in result.comparators}
    averaged = " averaged over the folds" * (folds is not None)
    yield Figure("roc", roc_curves(curves), f"{kind} ROC curves{averaged}, with each model's AUC.")
    yield Figure(
        "decision-curve",
        decision_curves(y, probabilities, result.weights),
        "Decision curves. A model is of use at the thresholds where it lies above both acting on all and on none.",
    )
    fits = {name: calibration(*scored) for name, scored in curves.items()}
    yield Table(
        f"{kind} calibration",
        ("Model", "Brier score", "Slope (95% CI)", "Intercept (95% CI)", "Hosmer-Lemeshow p"),
        [
            Row(
                (
                    name,
                    decimal(brier(y, probabilities[name], result.weights), 3),
                    with_interval(fit.slope),
                    with_interval(fit.intercept),
                    p_value(fit.hosmer_lemeshow_p),
                )
            )
            for name, fit in fits.items()
        ],
        "A lower Brier score is better; giving everyone this cohort's share of the outcome scores "
        f"{brier(y, np.full(len(y), np.average(y, weights=result.weights)), result.weights):.3f}.",
    )
    yield Figure(
        "calibration",
        calibration_plot(fits[result.final.name], result.final.held_out.probability),
        f"Calibration of “{result.final.name}” by groups of predicted probability, with 95% intervals. "
        "The bars below show how the probabilities are spread.",
    )
    yield from _at_cutoffs(result)


def share_cells(shares: Classification) -> list[str]:
    """The cells under ``SHARE_HEADERS``."""
    return [share_with_interval(share) for share in (shares.sensitivity, shares.specificity, shares.ppv, shares.npv)]


def _discrimination(result: StudyResult, comparator: Comparator) -> tuple[str, ...]:
    scored, apparent = held_out(result, comparator), comparator.apparent
    return (
        comparator.name,
        with_interval(auc_interval(*scored), 3),
        interval(auc_bootstrap(*scored, seed=result.settings.seed), 3),
        str(len(comparator.columns)),
        decimal(auc(*of_one_fit(result, apparent)), 3) if apparent else "",
    )


def _at_cutoffs(result: StudyResult) -> Iterator[Part]:
    y, rows, spokes = result.outcome, [], {}
    for comparator in result.comparators:
        if (called := called_high(comparator.held_out)) is None:
            continue
        shares = classification(y, called, result.weights)
        last = (share_with_interval(shares.accuracy), decimal(shares.f1), decimal(kappa(y, called).value))
        rows.append(Row((comparator.name, *share_cells(shares), *last)))
        spokes[comparator.name] = {
            "AUC": auc(*held_out(result, comparator)),
            "Sensitivity": shares.sensitivity.value,
            "Specificity": shares.specificity.value,
            "Accuracy": shares.accuracy.value,
            "F1": shares.f1,
        }
    if not rows:
        return
    yield Figure("radar", radar_chart(spokes), "Each model's AUC, and its performance at its cut-off.")
    stored = result.folds is None
    yield Table(
        "Performance at the stored cut-off" if stored else "Cross-validated performance at the cut-off",
        ("Model", *SHARE_HEADERS, "Accuracy", "F1", "κ"),
        rows,
        f"Positive means “{result.outcome_labels[1]}”. In brackets are 95% intervals. κ is agreement with the outcome."
        + " Each patient's cut-off was set without that patient." * (not stored),
    )
