"""The spread of scores, probabilities and features in groups of patients."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from rectal_radiomics.reports.study.figures.canvas import COLOURS, FULL, GREY, HALF, INK, place, shortened
from rectal_radiomics.reports.study.wording import measurement
from rectal_radiomics.training.data.records import Variable

_ACROSS = 4


def violins(panels: Mapping[str, np.ndarray], groups: Variable) -> Figure:
    """A panel for each set of values, with a violin for each level of ``groups``."""
    rows, step = math.ceil(len(panels) / _ACROSS), FULL / _ACROSS
    across = math.ceil(len(panels) / rows)
    figure = Figure((FULL, 2.0 * rows + 0.3))
    indent = step * (_ACROSS - across) / 2
    for index, (title, values) in enumerate(panels.items()):
        row, column = divmod(index, across)
        axes = place(figure, indent + column * step + 0.7, 2.0 * (rows - 1 - row) + 0.4, step - 0.8, 1.6)
        _panel(axes, title, values, groups)
    _legend(figure, groups.levels)
    return figure


def violins_by_part(
    quantity: Variable, groups: Variable, parts: Mapping[str, np.ndarray], cutoff: float = math.nan
) -> Figure:
    """One quantity on one scale, with a panel for each part of the patients."""
    figure = Figure((HALF, 3.4))
    width = 3.5 / len(parts)
    low, high = np.nanmin(quantity.values), np.nanmax(quantity.values)
    margin = 0.05 * (high - low) or 0.5
    for index, (title, members) in enumerate(parts.items()):
        axes = place(figure, 0.75 + index * width, 0.55, width - 0.1, 2.4, ylim=(low - margin, high + margin))
        _panel(axes, title, np.where(members, quantity.values, np.nan), groups)
        axes.axhline(cutoff, color=GREY, linewidth=0.9, linestyle="--")
        axes.tick_params(labelleft=index == 0)
    figure.axes[0].set_ylabel(shortened(quantity.name, 36))
    _legend(figure, groups.levels)
    return figure


def _panel(axes: Axes, title: str, values: np.ndarray, groups: Variable) -> None:
    axes.set(title=title, xticks=[], xlim=(-0.6, len(groups.levels) - 0.4))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda tick, _: measurement(tick)))
    for level in range(len(groups.levels)):
        _violin(axes, values[(groups.values == level) & np.isfinite(values)], level)


def _violin(axes: Axes, values: np.ndarray, position: int) -> None:
    if len(values) == 0:
        return
    if np.ptp(values) > 1e-9 * np.abs(values).max():
        axes.violinplot([values], [position], widths=0.85, showextrema=False, points=50)
        axes.collections[-1].set(facecolor=COLOURS[position % len(COLOURS)], alpha=0.55)
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    axes.plot((position, position), (low, high), color=INK, linewidth=2.5, solid_capstyle="butt")
    axes.plot(position, median, "o", color="white", markeredgecolor=INK, markersize=4.5)


def _legend(figure: Figure, levels: Sequence[str]) -> None:
    handles = [Patch(facecolor=COLOURS[level % len(COLOURS)], alpha=0.55) for level in range(len(levels))]
    letters = int(11 * figure.get_figwidth() / len(levels))
    names = [shortened(level, letters) for level in levels]
    figure.legend(handles, names, loc="lower center", ncols=len(levels), borderaxespad=0.9, columnspacing=1.2)
