"""Several measures of several models on one chart."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import (
    GREY,
    PALE,
    legend_below,
    line_style,
    shortened,
    square,
)


def radar_chart(models: Mapping[str, Mapping[str, float]]) -> Figure:
    """Every model has the same measures, each from 0 to 1."""
    figure, axes = square(len(models), xlim=(-1.1, 1.1), ylim=(-0.92, 1.2), aspect="equal")
    axes.set_axis_off()
    axes.set_position(axes.get_position().translated(-0.06, -0.04))  # it has no tick labels to make room for
    measures = list(next(iter(models.values())))
    angles = np.linspace(0, 2 * np.pi, len(measures) + 1)
    spokes = np.array([np.sin(angles), np.cos(angles)])
    for level in (0.2, 0.4, 0.6, 0.8, 1.0):
        axes.plot(*spokes * level, color=PALE, linewidth=0.8, zorder=1)
        axes.text(0, 0.05 - level * 0.81, f"{level:.1f}", color=GREY, fontsize=7, ha="center", va="center", zorder=1.5)
    for measure, (x, y) in zip(measures, spokes.T, strict=False):
        axes.plot((0, x), (0, y), color=PALE, linewidth=0.8, zorder=1)
        axes.text(1.1 * x, 1.12 * y + 0.14 * (abs(x) > 0.9), measure, ha="center", va="center")
    lines = []
    for index, values in enumerate(models.values()):
        lengths = [values[measure] for measure in (*measures, measures[0])]
        lines += axes.plot(*spokes * lengths, **line_style(index))
    legend_below(figure, lines, [shortened(name, 44) for name in models])
    return figure
