"""The signature's features: their weights, correlations, sources and reliability."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import COLOURS, FULL, HALF, INK, place, shortened
from rectal_radiomics.reports.study.wording import decimal
from rectal_radiomics.training.data.records import Variable

_ACROSS = 4
_MOST_SOURCES = 10


def correlation_map(features: Sequence[Variable], clinical: Sequence[Variable]) -> Figure:
    """The lower triangle. Each pair uses the patients who have both values."""
    variables = [*features, *clinical]
    tags = [f"F{number}" for number in range(1, len(features) + 1)]
    names = [f"{shortened(feature.name, 56)} ({tag})" for feature, tag in zip(features, tags, strict=True)]
    size = len(variables)
    values = pd.DataFrame(np.column_stack([variable.values for variable in variables]))
    matrix = np.where(np.tri(size), values.corr(method="spearman", min_periods=3), np.nan)
    side, below = min(4.4, 0.5 * size), 0.4 + 0.055 * max((min(len(v.name), 16) for v in clinical), default=0)
    figure = Figure((FULL, side + below + 0.1))
    left = 3.7 + (4.5 - side) / 4
    axes = place(figure, left, below, side, side, ylim=(size, 0), frame_on=False)
    mesh = axes.pcolormesh(np.ma.masked_invalid(matrix), cmap="RdBu_r", vmin=-1, vmax=1, edgecolor="white", lw=0.5)
    centres = np.arange(size) + 0.5
    axes.set_yticks(centres, names + [shortened(_rising(variable), 50) for variable in clinical], fontsize=7.5)
    axes.set_xticks(centres, tags + [shortened(v.name, 16) for v in clinical], fontsize=7.5, rotation=90)
    axes.tick_params(length=0)
    if size <= 12:
        for row, column in np.argwhere(np.isfinite(matrix) & ~np.eye(size, dtype=bool)):
            value = matrix[row, column]
            colour = INK
            if abs(value) > 0.6:
                colour = "white"
            axes.text(column + 0.5, row + 0.5, decimal(value), ha="center", va="center", fontsize=7, color=colour)
    height = max(0.8, side * 0.4)
    scale = place(figure, left + side + 0.15, below + side - height - 0.02, 0.12, height)
    # Coarse steps keep the scale a vector: matplotlib turns a smooth one into pixels.
    figure.colorbar(mesh, cax=scale, ticks=(-1, 0, 1), boundaries=np.linspace(-1, 1, 21).tolist())
    return figure


def feature_sources(panels: Mapping[str, Counter[str]]) -> Figure:
    """Up to four sets of counts, side by side."""
    rows = min(_MOST_SOURCES, max(map(len, panels.values())))
    figure = Figure((FULL, 0.5 + 0.28 * rows))
    longest = max(max(counts.values()) for counts in panels.values())
    for index, (title, counts) in enumerate(panels.items()):
        left = 1.35 + 2.07 * (index + (_ACROSS - len(panels)) / 2)
        found = counts.most_common()
        if len(found) > rows:
            found[rows - 1 :] = [("others", sum(count for _, count in found[rows - 1 :]))]
        axes = place(figure, left, 0.1, 1.1, 0.28 * rows, ylim=(rows - 0.5, -0.5), xlim=(0, 1.3 * longest))
        axes.bar_label(axes.barh(range(len(found)), [count for _, count in found], 0.7, color=COLOURS[0]), padding=3)
        axes.set_yticks(range(len(found)), [shortened(name, 20) for name, _ in found])
        axes.set(xticks=[], frame_on=False)
        axes.set_title(title, loc="left", fontweight="bold")
        axes.tick_params(length=0)
    return figure


def feature_weights(names: Sequence[str], weights: Sequence[float]) -> Figure:
    height = 0.22 * len(names)
    figure = Figure((FULL, height + 0.65))
    axes = place(figure, 4.5, 0.55, 4.0, height, ylim=(len(names) - 0.5, -0.5), xlabel="Weight")
    axes.barh(range(len(names)), weights, 0.7, color=np.where(np.greater(weights, 0), COLOURS[1], COLOURS[0]))
    axes.axvline(0, color=INK, linewidth=0.8)
    labels = [f"{shortened(name, 66)} (F{number})" for number, name in enumerate(names, 1)]
    axes.set_yticks(range(len(names)), labels, fontsize=7.5)
    axes.locator_params(axis="x", nbins=6)
    return figure


def icc_histogram(icc: np.ndarray) -> Figure:
    figure = Figure((HALF, 2.9))
    axes = place(figure, 0.75, 0.55, 3.35, 2.2, xlim=(0, 1), xlabel="ICC", ylabel="Features")
    axes.stairs(*np.histogram(icc.clip(0, 1), bins=20, range=(0, 1)), fill=True, color=COLOURS[0], alpha=0.8)
    return figure


def _rising(variable: Variable) -> str:
    """With two levels, the sign of a correlation means nothing until one is named."""
    if len(variable.levels) == 2:
        return f"{variable.name}: {variable.levels[1]}"
    return variable.name
