"""What the last training, tuning or validation found, in the place of the views."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.names import DISCLAIMER
from rectal_radiomics.tables.declaration import understood_lines
from rectal_radiomics.wording import counted, listed
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.viewer.page import Page, colours, lines, richText, span
from RectalRadiomicsLib.gui.widgets import warningColour

if TYPE_CHECKING:
    from rectal_radiomics.reports.study.verdicts import Worded
    from rectal_radiomics.verbs.study_results import Study


@dataclass(frozen=True)
class Finished:
    """A run of the Models panel."""

    title: str
    folder: Path
    studies: tuple["Study", ...]
    """One for each outcome. Adapting to a scanner validates nothing, and has only its summary."""
    summary: str


class StudyView:
    def __init__(self) -> None:
        self._text = richText("study")
        self._page = Page(layouts.STUDY, self._text)

    def show(self, finished: Finished | None) -> None:
        self._page.followTheme()
        if finished is None:
            self._text.text = ""
            return
        parts = [lines([f"{finished.title} · {finished.folder.name}"], 13, colours().muted)]
        parts += map(_study, finished.studies)
        if not finished.studies:
            parts.append(lines(finished.summary.replace(f"{finished.folder.parent}{os.sep}", "").splitlines(), 14))
        parts.append(lines([DISCLAIMER], 11, colours().muted))
        self._text.text = "".join(parts)


def _study(study: "Study") -> str:
    """Who was left out comes before the figures, since it decides what they are worth."""
    from rectal_radiomics.reports.study.verdicts import worded

    outcome = span(f"Probability of {study.metrics['outcome']}", 20, weight=600)
    parts = [f'<div style="margin-top: 8px">{outcome}</div>']
    if study.metrics["synthetic"]:
        parts.append(lines(["The patients are synthetic, so this says nothing of clinical accuracy."], 13))
    for group in study.exclusions:
        text = f"{counted(len(group.patients), 'patient')} {group.reason}: {listed(group.patients)}."
        parts.append(lines([text], 13, warningColour()))
    rows = [_row(verdict) for verdict in map(worded, study.verdicts) if verdict.answer != "Not tested"]
    parts.append(f'<table style="margin-bottom: 12px">{"".join(rows)}</table>')
    parts.append(lines(study.notes, 13))
    parts.append(lines(understood_lines(study.declarations), 12, colours().muted))
    return "".join(parts)


def _row(verdict: "Worded") -> str:
    spaced = 'style="padding-top: 8px"'
    answer = span(verdict.answer, 15, weight=600)
    question = span(verdict.question, 15) + lines([verdict.reason], 12, colours().muted)
    return f'<tr><td width="100" {spaced}>{answer}</td><td {spaced}>{question}</td></tr>'
