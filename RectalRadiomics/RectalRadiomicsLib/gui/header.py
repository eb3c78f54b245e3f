"""Above the tabs: who is on screen, at which visit, and whose the images are that were just loaded."""

from collections.abc import Callable
from functools import partial

from rectal_radiomics.reports.prediction_text import VISIT_TITLES
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
from RectalRadiomicsLib.gui.widgets import Choice, Message, bold, button, column, label, row
from RectalRadiomicsLib.scene.cohort.loading import loadingSample
from RectalRadiomicsLib.scene.images import proposing


class Header:
    def __init__(self, session: Session) -> None:
        self.session, self.state, self.desk = session, session.logic.state, session.logic.desk
        self.runner = Runner(session, "sample")
        guarded = self.runner.guarded
        self.loadSample: Callable[[], None] = guarded(self._loadSample)
        self.unsaved = Message("unsaved")
        self._name = bold(label(name="patient"))
        hint = "Make up a patient with images, contours and clinical values. Nothing is downloaded."
        self._sample = button("Try a synthetic patient", self.loadSample, "sample", hint)
        self._visit = Choice("visit", guarded(partial(setattr, self.state, "shownVisit")))
        self._question = Message("question")
        same = button("The same patient", guarded(partial(proposing.acceptImages, self.state)), "samePatient")
        new = button("A new patient", guarded(self._startPatient), "newPatient")
        self._asking = column(self._question.widget, row(same, new))
        top = row(self._name, self._sample, self._visit.fitted(), wide=self._name)
        self.widget = column(top, self.runner.widget, self.unsaved.widget, self._asking)

    def _loadSample(self) -> None:
        self.desk.save()
        task = partial(loadingSample, self.state)
        self.runner.start("Making a synthetic patient", task, lambda _: self.session.goTo("predict"))

    def _startPatient(self) -> None:
        self.desk.save()
        proposing.startPatient(self.state)

    def refresh(self) -> None:
        strangers, images = self.session.strangers, self.state.images
        self._name.text = self.state.patientName if images else "No patient yet"
        self._sample.visible = not images
        self._sample.enabled = not self.runner.job
        self._asking.visible = bool(strangers)
        if strangers:
            loaded = f"'{strangers[-1].GetName()}'"
            if len(strangers) > 1:
                loaded += f" and {len(strangers) - 1} more"
            self._question.warn(f"You loaded {loaded}. Whose images are these?")
        titles = []
        for name, visit in self.state.visits.items():
            titles.append((VISIT_TITLES[name] if visit.images else f"{VISIT_TITLES[name]} (empty)", name))
        self._visit.offer(titles, self.state.shownVisit)
        self._visit.widget.visible = bool(images)
