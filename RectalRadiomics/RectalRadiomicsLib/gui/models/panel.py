"""Training, tuning and validating on a features table."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import slicer

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.models.model import Model
from RectalRadiomicsLib.gui.common.choices import modelTitles
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.models.studyForm import VERBS, StudyForm
from RectalRadiomicsLib.gui.models.studyView import Finished
from RectalRadiomicsLib.gui.widgets import Choice, Message, button, column, folded, row
from RectalRadiomicsLib.scene.cohort.files import featuresFile, firstReading
from RectalRadiomicsLib.scene.prediction.clinical import switchModel
from RectalRadiomicsLib.scene.work.jobs import Steps, modelFile

if TYPE_CHECKING:
    from rectal_radiomics.verbs.study_results import Study

_TITLES = {"train": "Train a new model", "tune": "Tune a model to this cohort", "validate": "Validate a model"}
_DOING = {"train": "Training", "tune": "Tuning", "validate": "Validating"}


class ModelsPanel:
    def __init__(self, session: Session, extract: Callable[[], object]) -> None:
        self.session, self.logic = session, session.logic
        self.runner = Runner(session, "models")
        self.finished: Finished | None = None
        self._followed: tuple[Path, int] | None = None
        """The open cohort's features table, with the time at which it was written."""
        guarded = self.runner.guarded
        self._verb = Choice("verb", guarded(lambda verb: None))
        self._verb.offer((_TITLES[verb], verb) for verb in VERBS)
        self._model = Choice("studiedModel", lambda model: session.refresh())
        self.form = StudyForm(self.runner, self._model.widget, self._keepSpreadsheet)
        self._advice = Message("modelsAdvice")
        self._extract = button("Extract what has changed", extract, "extractAgain")
        self._run = button("", guarded(self._start), "runStudy", primary=True)
        self._remove = button("Remove this model from the list", guarded(self._removeModel), "removeModel")
        self._open = button("Open the report", self._openReport, "openReport")
        hint = "The folder with the Word file, the figures, the tables and the checklists."
        self._openPack = button("Open the manuscript", self._openManuscript, "openManuscript", hint)
        self.widget = column(
            self._verb.widget,
            self.form.widget,
            self._advice.widget,
            self._extract,
            self._run,
            row(self._open, self._openPack),
            self.runner.widget,
            folded("Survival, and more", "moreStudy", self.form.flags.widget, self._remove),
            self.form.columns.widget,
        )

    def _removeModel(self) -> None:
        question = "Remove this model from the list? The folder that it was written to stays."
        if slicer.util.confirmYesNoDisplay(question, "Rectal Radiomics"):
            self.logic.library.remove(self._model.value)

    def _start(self) -> None:
        verb, model, table = self._verb.value, self._model.value, self.form.features
        assert table
        self.logic.desk.save()
        if self._isOutOfDate():  # By the stroke that was just saved.
            return
        options = self.form.options(verb)
        folders = (table.with_name(f"{table.stem}-{verb}-{number}") for number in count(1))
        out = next(folder for folder in folders if not folder.exists())

        def task(folder: Path) -> Steps[Done]:
            if verb == "train":
                return (yield [verb, table, *options, "--out", out])
            return (yield [verb, modelFile(model, folder), table, *options, "--out", out])

        title = f"{_DOING[verb]} on {table.name}"
        if verb != "train":
            title = f"{_DOING[verb]} '{model.name}' on {table.name}"
        self.finished = None
        self.runner.start(_DOING[verb], task, partial(self._ended, title, out, verb if self.form.outcome else "adapt"))

    def _ended(self, title: str, out: Path, verb: str, done: Done) -> None:
        self.finished = Finished(title, out, _studiesOf(verb, done), done.summary)
        made = [self.logic.library.add(path) for path in (*out.glob("*/model.json"), *out.glob("model.json"))]
        headline = f"Written to {out.name}."
        if made:
            switchModel(self.logic.state, made[-1])
            self._offerModels(made[-1])
            self.form.name.text = ""
            headline = f"'{made[-1].name}' ({made[-1].status}) is now chosen under Predict."
        self.runner.report(done, out.parent, headline)
        self.session.views.insist()

    def _openReport(self) -> None:
        """With several outcomes, the folder that has one for each."""
        assert self.finished
        studies = self.finished.studies
        self.runner.openFile(studies[0].report_path if len(studies) == 1 else self.finished.folder)

    def _openManuscript(self) -> None:
        assert self.finished
        studies = self.finished.studies
        self.runner.openFile(studies[0].manuscript_path.parent if len(studies) == 1 else self.finished.folder)

    def _offerModels(self, chosen: Model | None) -> None:
        self._model.offer(modelTitles(self.logic.library), chosen)

    def followCohort(self) -> None:
        """Take up the open cohort's features when they are written, and let go of the last cohort's."""
        worklist = self.logic.desk.worklist
        if worklist is None or self.runner.job:
            return
        path = featuresFile(firstReading(worklist.table), self.logic.state.protocol)
        followed = path, path.stat().st_mtime_ns if path.exists() else 0
        if followed != self._followed:
            self._followed, self.finished = followed, None
            self.runner.reset()
            self.form.useFeatures(path if path.exists() else None, worklist.spreadsheet)

    def _isOfCohort(self) -> bool:
        return self._followed is not None and self.form.features in (None, self._followed[0])

    def _keepSpreadsheet(self, path: Path | None) -> None:
        if self._isOfCohort():
            self.logic.desk.chooseSpreadsheet(path)

    def _isOutOfDate(self) -> bool:
        features = self.form.features
        return features is not None and self._isOfCohort() and self.logic.desk.requireWorklist().changedSince(features)

    def refresh(self) -> None:
        verb, idle = self._verb.value, not self.runner.job
        self._offerModels(self._model.value)
        self.form.refresh(verb)
        self._remove.visible = verb != "train" and self._model.value in self.logic.library.own
        self._run.text = verb.capitalize()
        if verb == "tune" and not self.form.outcome:
            self._run.text = "Adapt to this scanner, without outcomes"
        self._open.visible = self._openPack.visible = bool(self.finished and self.finished.studies)
        outOfDate = self._extract.visible = self._isOutOfDate()
        if self.form.features is None:
            self._advice.tell("Extract a cohort first, or choose its features.")
        elif outOfDate:
            self._advice.warn("The cohort's contours or its table have changed since these features were extracted.")
        elif not self.form.outcome and verb != "tune":
            self._advice.tell("Choose the outcome.")
        else:
            self._advice.tell()
        self._run.enabled = idle and not self._advice.widget.text


def _studiesOf(verb: str, done: Done) -> tuple["Study", ...]:
    from rectal_radiomics.verbs.study_results import Study, Trained

    if verb == "adapt":
        return ()
    if verb == "train":
        first = done.result(Trained)
        return first, *first.others
    return (done.result(Study),)
