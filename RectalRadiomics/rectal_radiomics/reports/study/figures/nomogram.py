"""The nomogram's SVG drawn again with matplotlib, so that it can be saved like every other figure."""

from xml.etree import ElementTree

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rectal_radiomics.models.model import Model
from rectal_radiomics.reports.nomogram import nomogram_svg
from rectal_radiomics.reports.study.figures.canvas import FULL, place

_ALIGNMENT = {"start": "left", "middle": "center", "end": "right"}
_FONT_SCALE = 0.88
"""The nomogram is laid out for Arial, and the figures' font is wider."""


def nomogram_figure(model: Model) -> Figure:
    """Without a patient, a nomogram has only lines and text."""
    svg = ElementTree.fromstring(nomogram_svg(model))
    width, height = float(svg.attrib["width"]), float(svg.attrib["height"]) + 8
    figure = Figure((FULL, FULL * height / width))
    axes = place(figure, 0, 0, *figure.get_size_inches(), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    points = 72 * FULL / width

    ends, colours, widths = [], [], []
    for element in svg.iterfind(".//{*}line"):
        line = element.attrib
        ends.append([(float(line["x1"]), float(line["y1"])), (float(line["x2"]), float(line["y2"]))])
        colours.append(line["stroke"])
        widths.append(points * float(line["stroke-width"]))
    axes.add_collection(LineCollection(ends, colors=colours, linewidths=widths))
    for element in svg.iterfind(".//{*}text"):
        text = element.attrib
        axes.text(
            float(text["x"]),
            float(text["y"]),
            element.text or "",
            color=text["fill"],
            fontsize=_FONT_SCALE * points * float(text["font-size"]),
            fontweight=text.get("font-weight", "normal"),
            ha=_ALIGNMENT[text["text-anchor"]],
        )
    return figure
