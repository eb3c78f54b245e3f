"""ROC, calibration and decision curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import (
    COLOURS,
    GREY,
    INK,
    legend_below,
    line_style,
    shortened,
    square,
)
from rectal_radiomics.reports.study.wording import decimal
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.calibration import net_benefit, smooth_calibration

_UNIT = (-0.01, 1.01)
_DIAGONAL: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}


def roc_curves(models: Mapping[str, Scored]) -> Figure:
    figure, axes = square(len(models), xlim=_UNIT, ylim=_UNIT, xlabel="1 − specificity", ylabel="Sensitivity")
    axes.plot((0, 1), (0, 1), **_DIAGONAL)
    lines, labels = [], []
    for index, (name, scored) in enumerate(models.items()):
        curve = scored.roc
        lines += axes.plot(curve.false_positive_rate, curve.sensitivity, **line_style(index))
        labels.append(f"{shortened(name, 34)}: {decimal(scored.auc.value)}")
    legend_below(figure, lines, labels)
    return figure


def calibration_plot(scored: Scored) -> Figure:
    figure, axes = square(3, xlim=_UNIT, ylim=(-0.13, 1.01), xlabel="Predicted probability", ylabel="Observed share")
    axes.set_yticks(np.linspace(0, 1, 6))
    legend: dict[str, Artist] = {}
    smooth = smooth_calibration(scored.outcome, scored.probability, scored.folds, scored.weights)
    if smooth:
        axes.fill_between(smooth.predicted, smooth.low, smooth.high, color=COLOURS[0], alpha=0.15, linewidth=0)
        (legend["Smooth curve, with 95% band"],) = axes.plot(smooth.predicted, smooth.observed, **line_style(0))
    groups = scored.calibration.groups
    predicted = [group.predicted for group in groups]
    observed, low, high = np.array([(g.observed.value, g.observed.low, g.observed.high) for g in groups]).T
    axes.vlines(predicted, low, high, color=INK, linewidth=0.8, alpha=0.5)
    (legend["Groups, with 95% intervals"],) = axes.plot(
        predicted, observed, "o", color=INK, ms=4, clip_on=False, zorder=4
    )
    (legend["Ideal"],) = axes.plot((0, 1), (0, 1), **_DIAGONAL)
    counts, edges = np.histogram(scored.probability, bins=40, range=(0, 1))
    axes.stairs(-0.13 + 0.11 * counts / counts.max(), edges, baseline=-0.13, fill=True, color=GREY, alpha=0.6)
    slope, intercept = scored.calibration.slope.value, scored.calibration.intercept.value
    if not np.isnan(slope):
        axes.text(0.03, 0.98, f"Slope {decimal(slope)}\nIntercept {decimal(intercept)}", va="top", fontsize=8.5)
    legend_below(figure, list(legend.values()), list(legend))
    return figure


def calibration_curves(models: Mapping[str, Scored]) -> Figure:
    """Several smooth curves, or the groups' points where a model has none."""
    figure, axes = square(len(models), xlim=_UNIT, ylim=_UNIT, xlabel="Predicted probability", ylabel="Observed share")
    axes.plot((0, 1), (0, 1), **_DIAGONAL)
    lines = []
    for index, scored in enumerate(models.values()):
        style: dict[str, Any] = line_style(index) | {"linewidth": 1.6}
        smooth = smooth_calibration(scored.outcome, scored.probability, scored.folds, scored.weights)
        if smooth:
            axes.fill_between(smooth.predicted, smooth.low, smooth.high, color=style["color"], alpha=0.12, linewidth=0)
            lines += axes.plot(smooth.predicted, smooth.observed, **style)
        else:
            groups = scored.calibration.groups
            lines += axes.plot([g.predicted for g in groups], [g.observed.value for g in groups], marker="o", **style)
    legend_below(figure, lines, [shortened(name, 38) for name in models])
    return figure


def decision_curves(models: Mapping[str, Scored]) -> Figure:
    """All models have the same patients."""
    thresholds = np.arange(1, 96) / 100
    first = next(iter(models.values()))
    y, weights, share = first.outcome, first.weights, first.prevalence or 0.1
    limits = {"xlim": (0, 1), "ylim": (-0.2 * share, 1.08 * share)}
    figure, axes = square(len(models) + 2, xlabel="Threshold probability", ylabel="Net benefit", **limits)
    lines = []
    for index, scored in enumerate(models.values()):
        lines += axes.plot(thresholds, net_benefit(y, scored.probability, thresholds, weights), **line_style(index))
    act_on_all = net_benefit(y, np.ones(len(y)), thresholds, weights)
    lines += axes.plot(thresholds, act_on_all, color=GREY, alpha=0.5, linewidth=2.5, zorder=1)
    lines.append(axes.axhline(0, color=INK, linewidth=0.8, linestyle=":"))
    legend_below(figure, lines, [*(shortened(name, 38) for name in models), "Act on all", "Act on none"])
    return figure


def instability_plot(final: np.ndarray, low: np.ndarray, high: np.ndarray) -> Figure:
    labels = {"xlabel": "Probability from the final model", "ylabel": "Probability from another cohort's model"}
    figure, axes = square(2, xlim=_UNIT, ylim=_UNIT, **labels)
    ranges = axes.vlines(final, low, high, color=COLOURS[0], linewidth=0.9, alpha=0.35)
    (same,) = axes.plot((0, 1), (0, 1), color=INK, linewidth=0.9)
    legend_below(figure, (ranges, same), ("One patient's 95% range", "No change"))
    return figure
