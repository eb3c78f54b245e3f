"""A second reader: a blinded worklist of their own, and the way from it to Dice and ICCs."""

from collections.abc import Callable
from pathlib import Path

import qt

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.second_reading import FEWEST_PATIENTS, reading_path
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.widgets import Form, button, folded, label, lineEdit, row, tip
from RectalRadiomicsLib.scene.cohort.files import firstReading
from RectalRadiomicsLib.scene.work.jobs import command

_USUAL_PATIENTS = 30


class SecondReaderBox:
    def __init__(self, runner: Runner, extract: Callable[[], object]) -> None:
        self._runner, self._logic = runner, runner.session.logic
        self._name = lineEdit("secondReader", lambda text: runner.session.refresh(), "their initials")
        self._patients = _spinBox("secondPatients", FEWEST_PATIENTS, _USUAL_PATIENTS)
        self._seed = tip(_spinBox("secondSeed", 0, 0), "Readers with the same seed get the same patients.")
        hint = "A random subset in a shuffled order, without contours, clinical values or outcomes."
        self._begin = button("Open their worklist", runner.guarded(self._open), "secondReading", hint)
        hint = "Go back to the cohort, and extract it. That gives Dice, and the ICCs that the recipes filter by."
        self._compare = button("Compare the readers", runner.guarded(extract), "compareReaders", hint)
        patients = row(self._patients, label("with seed"), self._seed)
        form = Form(("Name", self._name), ("Patients", patients))
        self.widget = folded("A second reader", "secondReaderBox", form.widget, row(self._begin, self._compare))

    def _cohort(self) -> Path:
        return firstReading(self._logic.desk.requireWorklist().table)

    def _open(self) -> None:
        def made(done: Done) -> None:
            self._logic.openCohort(done.value("path", Path))

        cohort, name = self._cohort(), self._name.text.strip()
        if reading_path(cohort, name).exists():
            self._logic.openCohort(reading_path(cohort, name))
            return
        options = [f"--reader={name}", "--patients", self._patients.value, "--seed", self._seed.value]
        self._runner.start("Drawing the patients", command("reread", cohort, *options), made)

    def refresh(self) -> None:
        idle = not self._runner.job
        self._begin.enabled = idle and bool(self._name.text.strip())
        self._compare.enabled = idle


def _spinBox(name: str, least: int, value: int) -> qt.QSpinBox:
    box = qt.QSpinBox()
    box.objectName = name
    box.setRange(least, 9999)
    box.value = value
    return box
