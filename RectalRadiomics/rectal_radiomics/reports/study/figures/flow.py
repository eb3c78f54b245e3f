"""The flow of patients from the table to the analysis."""

import textwrap

from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import FULL, GREY, place, shortened
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.wording import counted

_STEM = 3.6
_LINE = 0.17


def flow_chart(result: StudyResult) -> Figure:
    reasons = [
        textwrap.wrap(shortened(f"{len(exclusion.patients):,} {exclusion.reason}", 200), 56)
        for exclusion in result.left_out
    ]
    analysed = 0.9 + sum(0.3 + _LINE * len(lines) for lines in reasons)
    height = analysed + 1.15
    figure = Figure((FULL, height))
    stem = FULL / 2
    if reasons:
        stem = _STEM
    axes = place(figure, 0, 0, FULL, height, xlim=(0, FULL), ylim=(height, 0))
    axes.set_axis_off()

    def box(x: float, y: float, text: str, align: str = "center", fill: str = "#eaf3f9") -> None:
        frame = {"boxstyle": "round,pad=0.55", "facecolor": fill, "edgecolor": GREY, "linewidth": 0.8}
        axes.text(x, y, text, ha=align, va="center", bbox=frame)

    def line(xs: tuple[float, ...], ys: tuple[float, ...]) -> None:
        axes.plot(xs, ys, color=GREY, linewidth=0.9)

    box(stem, 0.25, f"{counted(result.patients_in_table, 'patient')} in the table")
    top = 0.5
    for lines in reasons:
        room = 0.3 + _LINE * len(lines)
        line((stem, stem + 1), (top + room / 2,) * 2)
        box(stem + 1, top + room / 2, "\n".join(lines), "left", "white")
        top += room
    line((stem, stem), (0.25, analysed + 0.42))
    box(stem, analysed, f"{len(result.patients) + result.censored:,} analysed")
    ends = [f"{shortened(result.outcome_labels[value], 30)}: {(result.outcome == value).sum():,}" for value in (1, 0)]
    if result.censored:
        ends.append(f"Censored before then: {result.censored:,}")
    for position, text in enumerate(ends):
        x = stem + 2.4 * (position - (len(ends) - 1) / 2)
        line((stem, x, x), (analysed + 0.42, analysed + 0.42, analysed + 0.85))
        box(x, analysed + 0.85, text)
    return figure
