"""ROC, calibration and decision curves."""

from collections.abc import Mapping

import numpy as np

from rectal_radiomics.reports.study.figures.canvas import (
    COLOURS,
    GREY,
    INK,
    as_svg,
    legend_below,
    line_style,
    shortened,
    square,
)
from rectal_radiomics.reports.study.views import Scored
from rectal_radiomics.reports.study.wording import decimal
from rectal_radiomics.training.statistics.calibration import Calibration, net_benefit
from rectal_radiomics.training.statistics.discrimination import auc, roc_points

_UNIT = (-0.01, 1.01)


def roc_curves(curves: Mapping[str, Scored]) -> str:
    figure, axes = square(len(curves), xlim=_UNIT, ylim=_UNIT, xlabel="1 − specificity", ylabel="Sensitivity")
    axes.plot((0, 1), (0, 1), color=GREY, linewidth=0.8, linestyle=":")
    lines = [axes.plot(*roc_points(*curve), **line_style(index))[0] for index, curve in enumerate(curves.values())]
    legend_below(figure, lines, [f"{shortened(name, 38)}: {decimal(auc(*curve))}" for name, curve in curves.items()])
    return as_svg(figure)


def calibration_plot(fit: Calibration, probability: np.ndarray) -> str:
    figure, axes = square(2, xlim=_UNIT, ylim=(-0.13, 1.01), xlabel="Predicted probability", ylabel="Observed share")
    axes.set_yticks(np.linspace(0, 1, 6))
    (ideal,) = axes.plot((0, 1), (0, 1), color=GREY, linewidth=0.8, linestyle=":")
    predicted = [group.predicted for group in fit.groups]
    observed, low, high = np.array([(g.observed.value, g.observed.low, g.observed.high) for g in fit.groups]).T
    axes.vlines(predicted, low, high, color=COLOURS[0], linewidth=1, alpha=0.6)
    (points,) = axes.plot(predicted, observed, "o-", color=COLOURS[0], markersize=4.5, linewidth=1.2, clip_on=False)
    counts, edges = np.histogram(probability, bins=40, range=(0, 1))
    axes.stairs(-0.13 + 0.11 * counts / counts.max(), edges, baseline=-0.13, fill=True, color=GREY, alpha=0.6)
    summary = f"Slope {decimal(fit.slope.value)}, intercept {decimal(fit.intercept.value)}"
    legend_below(figure, (points, ideal), ("Observed" if np.isnan(fit.slope.value) else summary, "Ideal"))
    return as_svg(figure)


def decision_curves(y: np.ndarray, probabilities: Mapping[str, np.ndarray], weights: np.ndarray) -> str:
    thresholds = np.arange(1, 96) / 100
    share = float(np.average(y, weights=weights)) or 0.1
    limits = {"xlim": (0, 1), "ylim": (-0.2 * share, 1.08 * share)}
    figure, axes = square(len(probabilities) + 2, xlabel="Threshold probability", ylabel="Net benefit", **limits)
    lines = [
        axes.plot(thresholds, net_benefit(y, p, thresholds, weights), **line_style(index))[0]
        for index, p in enumerate(probabilities.values())
    ]
    lines += axes.plot(
        thresholds, net_benefit(y, np.ones(len(y)), thresholds, weights), color=GREY, alpha=0.5, lw=2.5, zorder=1
    )
    lines.append(axes.axhline(0, color=INK, linewidth=0.8, linestyle=":"))
    legend_below(figure, lines, [*(shortened(name, 44) for name in probabilities), "Act on all", "Act on none"])
    return as_svg(figure)
