"""The signature's features: their spread by outcome, their correlations and their sources."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator
from scipy.stats import rankdata

from rectal_radiomics.reports.study.figures.canvas import COLOURS, FULL, INK, OUTCOME_COLOURS, as_svg, place, shortened
from rectal_radiomics.reports.study.wording import decimal, measurement
from rectal_radiomics.training.data.records import Variable

_ACROSS = 4
_MOST_SOURCES = 10


def violins(score: Variable, features: Sequence[Variable], y: np.ndarray, labels: Sequence[str]) -> str:
    panels = {score.name: score.values} | {f"F{n}": feature.values for n, feature in enumerate(features, 1)}
    rows, step = math.ceil(len(panels) / _ACROSS), FULL / _ACROSS
    across = math.ceil(len(panels) / rows)
    figure = Figure((FULL, 2.0 * rows + 0.3))
    indent = step * (_ACROSS - across) / 2
    for index, (title, values) in enumerate(panels.items()):
        row, column = divmod(index, across)
        axes = place(figure, indent + column * step + 0.7, 2.0 * (rows - 1 - row) + 0.4, step - 0.8, 1.6)
        axes.set(title=title, xticks=[], xlim=(-0.6, 1.6))
        axes.yaxis.set(
            major_locator=MaxNLocator(5, steps=(1, 2, 5, 10)),
            major_formatter=FuncFormatter(lambda tick, _: measurement(tick)),
        )
        for position, colour in enumerate(OUTCOME_COLOURS):
            _violin(axes, values[(y == position) & np.isfinite(values)], position, colour)
    handles = [Patch(facecolor=colour, alpha=0.55) for colour in OUTCOME_COLOURS]
    figure.legend(handles, [shortened(label, 50) for label in labels], loc="lower center", ncols=2)
    return as_svg(figure)


def correlation_map(features: Sequence[Variable], clinical: Sequence[Variable]) -> str:
    """The lower triangle. Each pair uses the patients who have both values."""
    variables = [*features, *clinical]
    tags = [f"F{number}" for number in range(1, len(features) + 1)]
    names = [f"{shortened(feature.name, 56)} ({tag})" for feature, tag in zip(features, tags, strict=True)]
    size = len(variables)
    matrix = np.where(np.eye(size), 1.0, np.nan)
    for first, second in combinations(range(size), 2):
        matrix[second, first] = _spearman(variables[first].values, variables[second].values)
    side, below = min(4.5, 0.5 * size), 0.4 + 0.055 * max((min(len(v.name), 16) for v in clinical), default=0)
    figure = Figure((FULL, side + below + 0.1))
    left = 3.9 + (4.5 - side) / 4
    axes = place(figure, left, below, side, side, ylim=(size, 0), frame_on=False)
    mesh = axes.pcolormesh(np.ma.masked_invalid(matrix), cmap="RdBu_r", vmin=-1, vmax=1, edgecolor="white", lw=0.5)
    centres = np.arange(size) + 0.5
    axes.set_yticks(centres, names + [shortened(_rising(variable), 50) for variable in clinical], fontsize=7.5)
    axes.set_xticks(centres, tags + [shortened(v.name, 16) for v in clinical], fontsize=7.5, rotation=90)
    axes.tick_params(length=0)
    if size <= 12:
        for row, column in np.argwhere(np.isfinite(matrix) & ~np.eye(size, dtype=bool)):
            value = matrix[row, column]
            colour = "white" if abs(value) > 0.6 else INK
            axes.text(column + 0.5, row + 0.5, decimal(value), ha="center", va="center", fontsize=7, color=colour)
    height = max(0.8, side * 0.4)
    scale = place(figure, left + side + (0.2 if size < 6 else -0.2), below + side - height - 0.02, 0.12, height)
    # Coarse steps keep the scale a vector: matplotlib turns a smooth one into pixels.
    figure.colorbar(mesh, cax=scale, ticks=(-1, 0, 1), boundaries=np.linspace(-1, 1, 21).tolist())
    return as_svg(figure)


def feature_sources(panels: Mapping[str, Counter[str]]) -> str:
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
    return as_svg(figure)


def _violin(axes: Axes, values: np.ndarray, position: int, colour: str) -> None:
    if len(values) == 0:
        return
    if np.ptp(values) > 1e-9 * np.abs(values).max():
        axes.violinplot([values], [position], widths=0.85, showextrema=False, points=50)
        axes.collections[-1].set(facecolor=colour, alpha=0.55)
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    axes.plot((position, position), (low, high), color=INK, linewidth=2.5, solid_capstyle="butt")
    axes.plot(position, median, "o", color="white", markeredgecolor=INK, markersize=4.5)


def _rising(variable: Variable) -> str:
    """With two levels, the sign of a correlation means nothing until one is named."""
    return f"{variable.name}: {variable.levels[1]}" if len(variable.levels) == 2 else variable.name


def _spearman(a: np.ndarray, b: np.ndarray) -> float:
    both = np.isfinite(a) & np.isfinite(b)
    if both.sum() < 3 or np.ptp(a[both]) == 0 or np.ptp(b[both]) == 0:
        return math.nan
    return float(np.corrcoef(rankdata(a[both]), rankdata(b[both]))[0, 1])
