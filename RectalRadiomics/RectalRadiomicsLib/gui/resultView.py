"""The result beside the slices. It shows a number only while that number is of the patient on screen."""

import math
from collections.abc import Iterable
from html import escape

import qt

from rectal_radiomics.models.term_values import format_number
from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.reports.prediction_text import contour_range_text, group_text, interval_text, tumour_volumes
from rectal_radiomics.wording import percent
from RectalRadiomicsLib.gui import layouts
from RectalRadiomicsLib.gui.nomogramView import NomogramView
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import column, isDark, label, warningColour
from RectalRadiomicsLib.scene.clinical import chosenModel
from RectalRadiomicsLib.scene.export import patientName
from RectalRadiomicsLib.scene.needs import cautions
from RectalRadiomicsLib.scene.results import Result, currentResult

_COLOURS = {False: ("#ffffff", "#1c2430", "#5b6675", "#b4232f"), True: ("#23272e", "#e8ebf0", "#a6b0bd", "#ff8a80")}
"""The nomogram's paper, ink, muted ink and patient's mark, in the light and the dark theme."""


def _text(text: str, pixels: int, colour: str = "", weight: int = 400) -> str:
    style = f"font-size: {pixels}px; font-weight: {weight}; {f'color: {colour}' if colour else ''}"
    return f'<span style="{style}">{escape(text)}</span>'


def _lines(lines: Iterable[str], pixels: int, colour: str = "") -> str:
    return "".join(f'<div style="margin-top: 3px">{_text(line, pixels, colour)}</div>' for line in lines)


class ResultView:
    def __init__(self, session: Session) -> None:
        self.session, self.state = session, session.state
        self._heading, self._footing, self.nomogram = (
            label(name="resultHeading"),
            label(name="resultNotes"),
            NomogramView(),
        )
        for text in (self._heading, self._footing):
            text.textFormat, text.margin, text.alignment = qt.Qt.RichText, 14, qt.Qt.AlignTop
        self._page = column(self._heading, self.nomogram, self._footing)
        self._page.layout().setSpacing(0)
        self._page.layout().setStretchFactor(self.nomogram, 1)
        self._page.objectName = "resultPage"
        self.widget = qt.QScrollArea()
        self.widget.widgetResizable, self.widget.frameShape = True, qt.QFrame.NoFrame
        self.widget.setWidget(self._page)
        if host := layouts.resultHost():
            host.layout().addWidget(self.widget)

    def close(self) -> None:
        self.widget.hide()
        self.widget.deleteLater()

    def refresh(self) -> None:
        paper, ink, muted, _ = _COLOURS[isDark()]
        style = f"#resultPage {{ background: {paper} }} QLabel {{ color: {ink} }}"
        if self._page.styleSheet != style:
            self._page.styleSheet = style
        model, result = chosenModel(self.state), None if self.session.strangers else currentResult(self.state)
        about = [patientName(self.state) + " (synthetic)" * bool(result and result.synthetic)] * bool(
            self.state.allImages()
        )
        heading = _lines([" · ".join([*about, model.title] if model else about)], 13, muted)
        self._heading.text = heading + (self._verdict(result) if result else self._noResult())
        self._footing.text = (self._details(result) if result else "") + _lines([DISCLAIMER], 11, muted)
        self._page.layout().setStretchFactor(self._footing, 100 if model and model.status == "needs tuning" else 0)
        self.nomogram.showModel(
            model if model and model.status != "needs tuning" else None, result.prediction if result else None
        )

    def _noResult(self) -> str:
        if self.session.strangers:
            title, advice = "Other images were loaded", "Say in the module whose they are."
        elif self.state.get("result"):
            title, advice = "Out of date", "An image, a contour or the model has changed. Predict again."
        else:
            return f"<div>{_text('No result yet', 26, _COLOURS[isDark()][2])}</div>" + _lines(["Press Predict."], 14)
        return f"<div>{_text(title, 26, warningColour())}</div>" + _lines([advice], 14)

    def _verdict(self, result: Result) -> str:
        model, prediction = result.model, result.prediction
        if model.status == "needs tuning":
            advice = "It was not published in full, so it gives no probability. Tune it on your cohort, under Models."
            return f"<div>{_text('This model needs tuning', 26, warningColour())}</div>" + _lines([advice], 14)
        if prediction.probability is None:
            return f"<div>{_text('No probability yet', 26, warningColour())}</div>" + _lines(prediction.obstacles, 14)
        number = _text(percent(prediction.probability), 40, _COLOURS[isDark()][3], 600)
        lines = [interval_text(prediction), group_text(prediction)]
        lines += [contour_range_text(result.contours)] if result.contours else []
        return (
            '<table style="margin-top: 8px"><tr>'
            f'<td valign="middle" style="padding-right: 16px">{number}</td><td valign="middle">'
            f"{_text(f'probability of {model.outcome}', 14, weight=600)}{_lines(lines, 13)}</td></tr></table>"
            + _lines([*prediction.notes, *cautions(self.state)], 13, warningColour())
        )

    def _details(self, result: Result) -> str:
        cells = "".join(
            f'<td style="padding-right: 24px">{_text(title, 12)}<br>{_text(text, 15, weight=600)}</td>'
            for title, text in tumour_volumes(result.row)
        )
        details = f"{_lines(['Tumour volume'], 12, _COLOURS[isDark()][2])}<table><tr>{cells}</tr></table>" * bool(cells)
        details += _lines(result.notes, 12, _COLOURS[isDark()][2])
        if result.model.status != "needs tuning":
            return details
        rows = "".join(
            _featureRow(name, float(result.row.get(name, math.nan))) for name in result.model.feature_columns
        )
        gaps = "".join(f"<li>{_text(gap, 13)}</li>" for gap in result.model.gaps)
        features = f"<h4>This patient's features</h4><table>{rows}</table><br>"
        return f"<h4>What the paper leaves out</h4><ul>{gaps}</ul>{features}{details}"


def _featureRow(name: str, value: float) -> str:
    text = "not computable" if math.isnan(value) else format_number(value)
    return f'<tr><td align="right" style="padding-right: 12px">{_text(text, 12)}</td><td>{_text(name, 12)}</td></tr>'
