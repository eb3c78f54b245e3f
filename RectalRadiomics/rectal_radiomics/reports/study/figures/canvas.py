"""What all figures share. They are laid out by hand, which takes a third of the time of matplotlib's own layout."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, GREY, PALE = "#1f2933", "#7b8794", "#e4e7eb"
# Okabe and Ito's colours, which stay distinct under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444")
OUTCOME_COLOURS = (COLOURS[0], COLOURS[1])
HALF, FULL = 4.3, 8.8
"""Widths in inches, for two figures side by side or one across the page."""

_LEGEND_ROW = 0.19
_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's column name is a dollar sign
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # or every tick is measured to place the title
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays text: editable, and drawn with the reader's fonts in any script
    "svg.hashsalt": "rectal-radiomics",
}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw within this, so that a user's own matplotlib settings change nothing."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def place(figure: Figure, left: float, bottom: float, width: float, height: float, **options: Any) -> Axes:
    """Axes at a position in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up), **options)


def square(legend_rows: int, **options: Any) -> tuple[Figure, Axes]:
    """A half-width figure with room for ``legend_below``."""
    room = 0.65 + _LEGEND_ROW * legend_rows
    figure = Figure((HALF, room + 3.45))
    return figure, place(figure, 0.7, room, 3.4, 3.3, **options)


def legend_below(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    figure.legend(handles, labels, loc="lower left", bbox_to_anchor=(0.13, 0), labelspacing=0.5, handlelength=2.6)


def line_style(index: int) -> dict[str, Any]:
    """The same for one model in every figure; the first is the final model and stands out."""
    if index == 0:
        return {"color": COLOURS[0], "linewidth": 2.2, "zorder": 3}
    dashes, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": ("-", "--", ":")[dashes % 3], "linewidth": 1.2}


def shortened(text: str, longest: int) -> str:
    """On one line, with the middle cut out where it is too long: feature names differ at both ends."""
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"


def mark_synthetic(figure: Figure) -> None:
    """A figure that leaves the report takes the report's warning with it."""
    across, up = figure.get_size_inches()
    figure.text(1 - 0.04 / across, 0.03 / up, "Synthetic data", ha="right", va="bottom", fontsize=7, color="#8a5f00")


def as_svg(figure: Figure) -> str:
    buffer = io.StringIO()
    with house_style():
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    # Every figure numbers its groups alike, and one page may not repeat an id.
    return re.sub(r'<g id="[^"]*"', "<g", buffer.getvalue())
