"""Findings, each with a way to its slice and, where it may be accepted, a button for that."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rectal_radiomics.findings import Finding, Refusal
from rectal_radiomics.imaging.sequences import family
from RectalRadiomicsLib.gui.common.findingText import canAlign, findingText
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.widgets import Message, Rows, Widget, button, column, row
from RectalRadiomicsLib.scene.contours.findings import holdsBack
from RectalRadiomicsLib.scene.images.choosing import setAlign
from RectalRadiomicsLib.scene.state.patient import stemOf


class FindingsList:
    def __init__(self, runner: Runner, name: str) -> None:
        self._runner, self._name = runner, name
        self._rows = Rows()
        self.widget = self._rows.widget
        self.findings: list[Finding] = []
        self._visit = ""
        runner.refused = self._refused

    def _refused(self, refusal: Refusal) -> None:
        """The list takes the place of the runner's message, and the views go to the first finding."""
        errors = [finding for finding in self._runner.session.logic.findings if finding.severity == "error"]
        stopping = {finding.key for finding in refusal.findings if finding.severity == "error"}
        if errors and stopping <= {finding.key for finding in errors}:
            self._runner.message.tell()
            self.open(next(finding for finding in errors if finding.key in stopping))

    def show(self, findings: Sequence[Finding]) -> None:
        visit = self._runner.session.logic.state.shownVisit
        if list(findings) != self.findings or visit != self._visit:
            self._visit = visit
            self.findings = list(findings)
            self._rows.fill(map(self._row, findings))

    def _row(self, finding: Finding) -> Widget:
        guarded, logic = self._runner.guarded, self._runner.session.logic
        text = findingText(finding)
        if finding.visit not in ("", logic.state.shownVisit):
            text = f"{logic.state.visits[finding.visit].words.capitalize()}. {text}"
        message = Message(f"{self._name}.{finding.key}")
        buttons = []
        if finding.place or finding.sequence:
            buttons.append(button("Show", guarded(partial(self.open, finding)), f"{self._name}.{finding.key}.show"))
        if canAlign(finding):
            hint = "Correct it rigidly whenever it is measured. The views go on showing it as it was acquired."
            action = guarded(partial(self._align, finding))
            buttons.append(button("Align", action, f"{self._name}.{finding.key}.align", hint))
        if finding.accepted:
            message.tell(text)
            action = guarded(partial(logic.withdraw, finding))
            buttons.append(button("Withdraw", action, f"{self._name}.{finding.key}.withdraw"))
        else:
            message.warn(text)
        if finding.acceptable and holdsBack(finding):
            hint = "You have looked, and it is right as it is. This is recorded with the patient's results."
            action = guarded(partial(logic.accept, finding))
            buttons.append(button("Accept", action, f"{self._name}.{finding.key}.accept", hint))
        return column(message.widget, row(*buttons))

    def _align(self, finding: Finding) -> None:
        logic = self._runner.session.logic
        visit = logic.state.visits[finding.visit or logic.state.shownVisit]
        setAlign(visit, [*visit.align.split(), family(finding.sequence)])
        logic.desk.save()
        self._runner.message.tell(f"{family(finding.sequence).upper()} will be aligned to the T2w when it is measured.")

    def open(self, finding: Finding) -> None:
        """At its visit, its image and its slice."""
        session = self._runner.session
        if finding.visit:
            session.logic.state.shownVisit = finding.visit
        if finding.sequence:
            session.views.companion = stemOf(finding.sequence)
        if finding.sequence not in ("", "t2w"):  # The result's layout has no room for a second image.
            session.goTo("segment")
        session.refresh()
        if finding.place:
            session.views.jumpTo(np.array(finding.place))
