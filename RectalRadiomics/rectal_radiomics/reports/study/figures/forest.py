"""Each site's AUC, as a forest plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from rectal_radiomics.reports.study.figures.canvas import COLOURS, FULL, GREY, INK, place, shortened
from rectal_radiomics.reports.study.wording import with_interval
from rectal_radiomics.training.evaluation.scored import Scored

_ROW = 0.27


@dataclass(frozen=True)
class ForestRow:
    name: str
    scored: Scored
    summary: bool = False


def forest_plot(rows: Sequence[ForestRow]) -> Figure:
    """A square's area follows the site's patients; a summary is a diamond."""
    height = _ROW * (len(rows) + 1)
    figure = Figure((FULL, height + 0.7))
    axes = place(figure, 3.9, 0.55, 3.2, height, xlim=(0, 1), ylim=(len(rows) - 0.4, -1.4), yticks=[], xlabel="AUC")
    axes.spines["left"].set_visible(False)
    axes.plot((0.5, 0.5), (-0.5, len(rows)), color=GREY, linewidth=0.8, linestyle=":")

    def cells(y: float, name: str, patients: str, area: str, *, bold: bool) -> None:
        style: dict[str, Any] = {"va": "center"}
        if bold:
            style["fontweight"] = "bold"
        axes.text(-1.18, y, name, **style)
        axes.text(-0.03, y, patients, ha="right", **style)
        axes.text(1.04, y, area, **style)

    cells(-1, "Site", "Patients (positive)", "AUC (95% CI)", bold=True)
    largest = max(row.scored.patients for row in rows)
    for y, row in enumerate(rows):
        area, patients = row.scored.auc, row.scored.patients
        cells(
            y, shortened(row.name, 38), f"{patients:,} ({row.scored.events:,})", with_interval(area), bold=row.summary
        )
        if math.isnan(area.value):
            axes.text(
                0.5, y, "one outcome only", ha="center", va="center", color=GREY, backgroundcolor="white", fontsize=8
            )
        elif row.summary:
            axes.fill((area.low, area.value, area.high, area.value), (y, y - 0.3, y, y + 0.3), color=INK)
        else:
            axes.plot((area.low, area.high), (y, y), color=COLOURS[0], linewidth=1.2)
            size = max(3.0, 12 * math.sqrt(patients / largest))
            axes.plot(area.value, y, "s", color=COLOURS[0], markersize=size, clip_on=False)
    return figure
