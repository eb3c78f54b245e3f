"""Patients in order of their signature."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import FULL, OUTCOME_COLOURS, place, shortened


def waterfall(score: np.ndarray, y: np.ndarray, labels: Sequence[str], width: float = FULL) -> Figure:
    figure = Figure((width, 3.0))
    axes = place(figure, 0.75, 0.35, width - 0.9, 2.55, xlabel="Patients, in order", ylabel="Score less its median")
    order = np.argsort(score, kind="stable")
    heights = score[order] - np.median(score)
    bars = np.array([[(x, 0), (x, top), (x + 0.85, top), (x + 0.85, 0)] for x, top in enumerate(heights)])
    handles = [
        axes.add_collection(PolyCollection(list(bars[y[order] == value]), facecolors=colour, linewidths=0))
        for value, colour in enumerate(OUTCOME_COLOURS)
    ]
    axes.autoscale_view()
    axes.set(xticks=[], xlim=(-1, len(score) + 1))
    axes.spines["bottom"].set_visible(False)
    axes.legend(handles[::-1], [shortened(label, 50) for label in labels[::-1]], loc="upper left")
    return figure
