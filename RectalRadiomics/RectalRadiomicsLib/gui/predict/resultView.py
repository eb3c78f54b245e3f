"""The result beside the slices. It shows a number only while that number is of the patient on screen."""

import math
from collections.abc import Iterable

from rectal_radiomics.models.applicability import UNPROVEN
from rectal_radiomics.models.term_values import format_number
from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.reports.prediction_text import (
    contour_range_text,
    evidence_text,
    group_text,
    horizon_lines,
    interval_text,
    moment_text,
    tumour_volumes,
)
from rectal_radiomics.wording import percent
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.predict.nomogramView import NomogramView
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.viewer.page import Page, colours, lines, richText, span
from RectalRadiomicsLib.gui.widgets import warningColour
from RectalRadiomicsLib.scene.prediction.results import Result, currentResult


def _withheld(title: str, reasons: Iterable[str]) -> str:
    return f"<div>{span(title, 26, warningColour())}</div>{lines(reasons, 14)}"


class ResultView:
    def __init__(self, session: Session) -> None:
        self.session, self.state = session, session.logic.state
        self._heading = richText("resultHeading")
        self._footing = richText("resultNotes")
        self.nomogram = NomogramView()
        self._page = Page(layouts.RESULT, self._heading, self.nomogram, self._footing)
        self._page.paper.layout().setStretchFactor(self.nomogram, 1)

    def clear(self) -> None:
        self._heading.text = self._footing.text = ""
        self.nomogram.clear()

    def refresh(self) -> None:
        self._page.followTheme()
        result = currentResult(self.state)
        disclaimer = lines([DISCLAIMER], 11, colours().muted)
        if result is None or self.session.strangers:
            self._heading.text = self._noResult()
            self._footing.text = disclaimer
            self.nomogram.clear()
            return
        self._heading.text = lines([self._title(result)], 13, colours().muted) + self._verdict(result)
        self._footing.text = _details(result) + disclaimer
        scores = result.model.status != "needs tuning"
        self._page.paper.layout().setStretchFactor(self._footing, 0 if scores else 100)
        if scores:
            self.nomogram.showModel(result.model, result.prediction)
        else:
            self.nomogram.clear()

    def _title(self, result: Result) -> str:
        parts = [self.session.logic.library.titleOf(result.model)]
        if str(result.model.moment) not in parts[0]:
            parts.append(moment_text(result.model))
        if result.synthetic:
            parts.insert(0, f"{self.state.patientName} (synthetic)")
        elif self.state.images:
            parts.insert(0, self.state.patientName)
        return " · ".join(filter(None, parts))

    def _noResult(self) -> str:
        if self.session.strangers:
            return _withheld("Other images were loaded", ["Say in the module whose they are."])
        if self.state.result:
            return _withheld("Out of date", ["An image, a contour or the model has changed. Predict again."])
        return _withheld("No result yet", ["Press Predict."])

    def _verdict(self, result: Result) -> str:
        model, prediction = result.model, result.prediction
        if model.status == "needs tuning":
            advice = "It was not published in full, so it gives no probability. Tune it on your cohort, under Models."
            return _withheld("This model needs tuning", [advice])
        errors = [finding for finding in prediction.findings if finding.severity == "error"]
        if errors and errors[0].kind == UNPROVEN:
            advice = "Validate or train it on more patients, under Models."
            return _withheld("This model is unproven", [f"{errors[0].cause}.", advice])
        if prediction.probability is None:
            return _withheld("No probability yet", map(findingText, errors))
        number = span(percent(prediction.probability), 40, colours().patient, 600)
        beside = [*(horizon_lines(prediction) or [interval_text(prediction)]), group_text(prediction)]
        if result.contours:
            beside.append(contour_range_text(result.contours))
        return (
            '<table style="margin-top: 8px"><tr>'
            f'<td valign="middle" style="padding-right: 16px">{number}</td><td valign="middle">'
            f"{span(f'Probability of {model.outcome}', 14, weight=600)}{lines(beside, 13)}</td></tr></table>"
            + lines(map(findingText, (*prediction.findings, *result.accepted)), 13, warningColour())
        )


def _details(result: Result) -> str:
    details, muted = "", colours().muted
    if result.model.status == "needs tuning":
        gaps = "".join(f"<li>{span(gap, 13)}</li>" for gap in result.model.gaps)
        rows = "".join(_featureRow(name, result) for name in result.model.feature_columns)
        details += f"<h4>What the paper leaves out</h4><ul>{gaps}</ul>"
        details += f"<h4>This patient's features</h4><table>{rows}</table><br>"
    cells = "".join(
        f'<td style="padding-right: 24px">{span(title, 12)}<br>{span(text, 15, weight=600)}</td>'
        for title, text in tumour_volumes(result.row)
    )
    if cells:
        details += f"{lines(['Tumour volume'], 12, muted)}<table><tr>{cells}</tr></table>"
    return details + lines([*result.notes, *evidence_text(result.model)], 12, muted)


def _featureRow(name: str, result: Result) -> str:
    value = float(result.row.get(name, math.nan))
    text = "not computable" if math.isnan(value) else format_number(value)
    return f'<tr><td align="right" style="padding-right: 12px">{span(text, 12)}</td><td>{span(name, 12)}</td></tr>'
