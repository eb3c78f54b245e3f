"""Checking and extracting a cohort. Both put every patient through the gate, and the list shows what it finds."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.findings import Refusal, errors_by_patient
from rectal_radiomics.wording import counted, listed
from RectalRadiomicsLib.gui.common.choices import ExtractionForm
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.widgets import button, column, row
from RectalRadiomicsLib.scene.cohort.files import featuresFile, firstReading
from RectalRadiomicsLib.scene.work.jobs import Steps

if TYPE_CHECKING:
    from rectal_radiomics.verbs.check import ContourVolume

_NAMED = 4
"""Patients in a line of the panel."""


class RunsBox:
    def __init__(self, runner: Runner) -> None:
        self.runner, self.logic, self.desk = runner, runner.session.logic, runner.session.logic.desk
        guarded = runner.guarded
        self._extraction = ExtractionForm(runner, "cohort")
        self._buttons = row(
            button("Check", guarded(self._check), "check", "Find what is missing or misaligned before a long run."),
            button("Extract all", guarded(self.extract), "extractCohort", "Only what has changed.", primary=True),
        )
        self.widget = column(self._extraction.widget, self._buttons)

    def refresh(self) -> None:
        self._buttons.enabled = not self.runner.job
        self._extraction.refresh()

    def _judge(self, title: str, verb: str, options: list[object], finished: Callable[[Done], object]) -> None:
        table = self.desk.savedTable()
        began = self.desk.requireWorklist().stamps()

        def task(folder: Path) -> Steps[Done]:
            try:
                done = yield [verb, table, *options]
            except Refusal as refusal:
                self.desk.noteRun(began, refusal.findings)
                raise
            self.desk.noteRun(began, done.findings, _volumesOf(done) if verb == "check" else ())
            return done

        self.runner.start(title, task, finished)

    def _report(self, done: Done, what: str, *more: str) -> None:
        """The list has each patient's findings, so the panel only counts them."""
        worklist = self.desk.requireWorklist()
        failed = set(done.failed)
        stopped = failed & {entry.patient for entry in worklist.entries.values() if entry.stopped}
        lines = [f"{len(worklist.patients) - len(failed)} of {counted(len(worklist.patients), 'patient')} {what}."]
        if failed - stopped:
            lines.append(f"Waiting for approved contours: {listed(sorted(failed - stopped), _NAMED)}.")
        problems = []
        partly = {entry.patient for entry in worklist.entries.values() if entry.stopped} - failed
        if partly:
            problems.append(f"Without one image's features until you have looked: {listed(sorted(partly), _NAMED)}.")
        if stopped:
            problems.append(f"Stopped by a finding: {listed(sorted(stopped), _NAMED)}. The list says why.")
        problems += map(findingText, errors_by_patient(done.findings).get("", ()))
        self.runner.report(done, worklist.table.parent, "\n".join([*lines, *more]), problems)

    def _check(self) -> None:
        def checked(done: Done) -> None:
            self._report(done, "can be extracted")
            self.runner.offer("Open the findings and contact sheet", done.value("page", Path))

        self._judge("Checking", "check", ["--protocol", self.logic.state.protocol], checked)

    def extract(self) -> None:
        from rectal_radiomics.verbs.extract import Extracted

        table = self.desk.savedTable()
        if firstReading(table) != table:  # A second reader's contours are extracted with the cohort's.
            self.logic.openCohort(firstReading(table))
        state, worklist = self.logic.state, self.desk.requireWorklist()
        out, before = featuresFile(worklist.table, state.protocol), worklist.lastChange()

        def extracted(done: Done) -> None:
            if worklist.lastChange() != before:  # While it ran, so the features must count as the older.
                worklist.table.touch()
            agreements = [agreement.sentence for agreement in done.result(Extracted).agreement]
            self._report(done, f"are in {out.name}", *agreements)
            self.runner.offer("Open the folder", out.parent)

        options = ["--protocol", state.protocol, "--engine", state.engine, "--out", out]
        self._judge("Extracting", "extract", options, extracted)


def _volumesOf(done: Done) -> Sequence["ContourVolume"]:
    from rectal_radiomics.verbs.check import Checked

    return done.result(Checked).volumes
