"""Kaplan-Meier curves with the numbers at risk."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rectal_radiomics.reports.study.figures.canvas import COLOURS, GREY, HALF, place
from rectal_radiomics.training.statistics.survival import kaplan_meier


def kaplan_meier_plot(
    years: np.ndarray, died: np.ndarray, groups: Mapping[str, np.ndarray], horizon: float, test: str
) -> Figure:
    figure = Figure((HALF, 4.3))
    last = years.max()
    axes = place(figure, 1.0, 1.35, 3.2, 2.68, xlim=(0, 1.02 * last), ylim=(0, 1.02), xlabel="Years", ylabel="Survival")
    ticks = [tick for tick in MaxNLocator(6, steps=(1, 2, 5, 10)).tick_values(0, last) if tick <= last]
    axes.set_xticks(ticks)
    axes.axvline(horizon, color=GREY, linewidth=0.8, linestyle=":")
    at_risk = place(figure, 1.0, 0.17, 3.2, 0.65, xlim=axes.get_xlim(), ylim=(2.5, -0.5))
    at_risk.set_axis_off()
    at_risk.text(-0.07 * last, 0, "At risk", ha="right", va="center", fontweight="bold")
    for row, ((name, members), colour) in enumerate(zip(groups.items(), COLOURS, strict=False), 1):
        if not members.any():
            continue
        followed = years[members]
        curve = kaplan_meier(followed, died[members])
        times = np.r_[curve.times, followed.max()]
        survival, low, high = (np.r_[values, values[-1]] for values in (curve.survival, curve.low, curve.high))
        axes.step(times, survival, where="post", color=colour, linewidth=1.6)
        # A band is undefined once nobody is left, but still spans the step before.
        low, high = np.nan_to_num([low, high])
        axes.fill_between(times, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
        censored = followed[~died[members]]
        axes.plot(censored, curve.at(censored), "|", color=colour, markersize=6)
        at_risk.text(-0.07 * last, row, name, ha="right", va="center", color=colour, fontweight="bold")
        for tick in ticks:
            at_risk.text(tick, row, str((followed >= tick).sum()), ha="center", va="center")
    axes.set_title(test, loc="right")
    return figure
