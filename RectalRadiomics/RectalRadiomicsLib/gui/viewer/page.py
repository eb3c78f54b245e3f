"""A page of rich text in the place of the views, in the nomogram's colours."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import qt

from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.widgets import Widget, column, isDark, label


@dataclass(frozen=True)
class Colours:
    paper: str
    ink: str
    muted: str
    patient: str


def colours() -> Colours:
    if isDark():
        return Colours("#23272e", "#e8ebf0", "#a6b0bd", "#ff8a80")
    return Colours("#ffffff", "#1c2430", "#5b6675", "#b4232f")


def span(text: str, pixels: int, colour: str = "", weight: int = 400) -> str:
    style = f"font-size: {pixels}px; font-weight: {weight}; color: {colour or colours().ink}"
    return f'<span style="{style}">{escape(text)}</span>'


def lines(texts: Iterable[str], pixels: int, colour: str = "") -> str:
    return "".join(f'<div style="margin-top: 3px">{span(text, pixels, colour)}</div>' for text in texts if text)


def richText(name: str) -> Widget:
    widget = label(name=name)
    widget.textFormat = qt.Qt.RichText
    widget.setContentsMargins(14, 12, 14, 12)
    widget.alignment = qt.Qt.AlignTop
    return widget


class Page:
    """Widgets one below another, which scroll together."""

    def __init__(self, layout: int, *widgets: Widget) -> None:
        self.paper = column(*widgets)
        self.paper.objectName = "paper"
        self.paper.layout().setSpacing(0)
        area = qt.QScrollArea()
        area.widgetResizable = True
        area.frameShape = qt.QFrame.NoFrame
        area.setWidget(self.paper)
        layouts.host(layout, area)

    def followTheme(self) -> None:
        style = f"#paper {{ background: {colours().paper} }} QLabel {{ color: {colours().ink} }}"
        if self.paper.styleSheet != style:
            self.paper.styleSheet = style
