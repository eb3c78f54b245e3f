"""The LASSO's choice of lambda, and its coefficients along the way."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import COLOURS, FULL, GREY, INK, place
from rectal_radiomics.reports.study.wording import measurement
from rectal_radiomics.training.statistics.lasso.trace import LassoPath

_MOST_LINES = 200


def lasso_plot(path: LassoPath) -> Figure:
    figure = Figure((FULL, 3.5))
    x = np.log(path.lambdas)
    error = place(figure, 0.75, 0.5, 3.5, 2.65, xlabel="ln λ", ylabel=path.measure)
    error.vlines(x, path.mean - path.standard_error, path.mean + path.standard_error, color=GREY, linewidth=0.6)
    error.plot(x, path.mean, "o", color=COLOURS[1], markersize=2.5)
    error.set_title(f"λ = {measurement(path.lambdas[path.chosen])}")

    weights = place(figure, 5.15, 0.5, 3.5, 2.65, xlabel="ln λ", ylabel="Standardised coefficient")
    kept = path.coefficients[path.chosen] != 0
    order = np.lexsort((-np.abs(path.coefficients).max(axis=0), ~kept))[:_MOST_LINES][::-1]
    colours = np.where(kept[order], np.resize(COLOURS, len(order)), "#c5cbd3").tolist()
    lines = [np.column_stack([x, path.coefficients[:, column]]) for column in order]
    weights.add_collection(LineCollection(lines, colors=colours, linewidths=0.9))
    weights.plot(x, np.zeros(len(x)), color=GREY, linewidth=0.6)
    weights.set_title(f"{kept.sum():,} kept, in colour")
    for axes in (error, weights):
        axes.locator_params(axis="x", nbins=6)
        axes.axvline(x[path.chosen], color=INK, linestyle="--", linewidth=0.8)
    return figure
