"""Step 1: which loaded volume is which."""

from contextlib import suppress
from functools import partial

import qt
import slicer

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib.gui import views
from RectalRadiomicsLib.gui.runner import Runner
from RectalRadiomicsLib.gui.session import Session
from RectalRadiomicsLib.gui.widgets import (
    Form,
    NodeChoice,
    Widget,
    button,
    checkBox,
    column,
    label,
    lineEdit,
    row,
    setText,
    tip,
)
from RectalRadiomicsLib.scene import choosing
from RectalRadiomicsLib.scene.cohort import saveContours
from RectalRadiomicsLib.scene.export import columnFrames
from RectalRadiomicsLib.scene.state import IMAGE_TITLES, stemOf
from RectalRadiomicsLib.scene.volumes import Node

_HINTS = {
    "t2w": "The contours are drawn on this image. It is enough by itself.",
    "adc": "The scanner's ADC map, in any usual unit.",
    "t1w": "T1w before contrast.",
    "image": "The image of a pyradiomics batch table.",
    "dwi": "A sequence of b-values, or one volume for each. Needed only where there is no ADC map.",
    "dce": "A sequence with all the phases, or the phase before contrast and then each later one.",
}
_NUMBERS = {"dwi": ("b_values", "b-values", "such as 0 800"), "dce": ("dce_times", "Times (s)", "such as -10 30 60")}
_NUMBER_HINTS = {
    "dwi": "One for each volume, in s/mm². Grey numbers were read from the images.",
    "dce": "Each phase's seconds after contrast, negative before it. Grey numbers were read from the images.",
}


class ImagesPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.state, self.runner = session, session.state, Runner(session, "images")
        self._rows: dict[str, tuple[Widget, NodeChoice, Widget]] = {}
        self._forms = {stem: Form() for stem in ("single", *_NUMBERS)}
        self._numbers = {
            stem: tip(lineEdit(cell, self.runner.guarded(partial(self._type, cell))), _NUMBER_HINTS[stem])
            for stem, (cell, _, _) in _NUMBERS.items()
        }
        self._typed = {stem: Form((_NUMBERS[stem][1], edit)) for stem, edit in self._numbers.items()}
        for form in (*self._forms.values(), *self._typed.values()):
            form.widget.layout().setColumnMinimumWidth(0, 84)
        hint = "Correct rigidly for the patient having moved between the T2w image and the others."
        self._align = checkBox("Align the other images to T2w", self.runner.guarded(self._setAlign), "align", hint)
        self._advice = label(name="imagesAdvice")
        self._next = button("Next: segment", partial(session.goTo, "segment"), "toSegment", primary=True)
        loaders = [button("Load files…", slicer.util.openAddDataDialog, "loadFiles")]
        if hasattr(slicer.modules, "dicom"):
            loaders.append(button("Load DICOM…", partial(slicer.util.selectModule, "DICOM"), "loadDicom"))
        series = [form.widget for stem in _NUMBERS for form in (self._forms[stem], self._typed[stem])]
        self.widget = column(
            self._advice,
            row(*loaders),
            self._forms["single"].widget,
            *series,
            self._align,
            self.runner.widget,
            self._next,
        )

    def _row(self, name: str) -> tuple[Widget, NodeChoice, Widget]:
        if name not in self._rows:
            stem = stemOf(name)
            choice = NodeChoice(name, choosing.IMAGE_CLASSES, self.runner.guarded(partial(self._choose, name)))
            eye = tip(qt.QToolButton(), "Show this image in the views.")
            eye.objectName, eye.icon = f"{name}Show", qt.QIcon(":/Icons/Small/SlicerVisible.png")
            eye.connect("clicked()", lambda: views.showImage(choice.widget.currentNode()))
            self._rows[name] = row(tip(choice.widget, _HINTS[stem]), eye, wide=choice.widget), choice, eye
            self._forms.get(stem, self._forms["single"]).add(IMAGE_TITLES[stem], self._rows[name][0])
        return self._rows[name]

    def _choose(self, name: str, node: Node | None) -> None:
        if name == "t2w":  # It may be another patient's.
            saveContours(self.state)
        if choosing.chooseImage(self.state, self.session.visit, name, node):
            choosing.proposeCompanions(self.state, node)

    def _type(self, cell: str, text: str) -> None:
        self.state.set(f"{self.session.visit}.{cell}", text)

    def _setAlign(self, wanted: bool) -> None:
        self._type("align", "t1w adc dce" if wanted else "")

    def refresh(self) -> None:
        visit = self.session.visit
        images = self.state.images(visit)
        for name in ("t2w", "adc", "t1w"):
            self._showRow(name, images.get(name))
        self._forms["single"].showRow(self._showRow("image", images.get("image")), "image" in images)
        for stem in _NUMBERS:
            self._refreshSeries(stem, images)
        self._align.visible = "t2w" in images and len(images) > 1
        self._align.checked = bool(self.state.get(f"{visit}.align"))
        self._next.enabled = bool(images)
        self._advice.text = (
            "Check that each image is in its place. Only T2w is required."
            if images
            else "Load the patient's MRI, or choose it below. Only T2w is required."
        )

    def _showRow(self, name: str, node: Node | None) -> Widget:
        field, choice, eye = self._row(name)
        choice.show(node)
        eye.enabled = bool(node)
        return field

    def _refreshSeries(self, stem: str, images: dict[str, Node]) -> None:
        """A sequence takes one row. Separate volumes take one each, with an empty row for the next."""
        chosen = [int(name.removeprefix(stem)) for name in images if stemOf(name) == stem]
        frames = []
        with suppress(InputError):  # Predict says what is wrong.
            frames = [
                f for name, (_, f) in columnFrames(self.state, self.session.visit).items() if stemOf(name) == stem
            ]
        isSequence = len(frames) > len(chosen)
        count = max(chosen) if isSequence else max([*chosen, int(stem == "dce")]) + 1
        for number in range(1, max(count, sum(stemOf(name) == stem for name in self._rows)) + 1):
            later = f"DCE phase {number}" if stem == "dce" else f"DWI {number}"
            field = self._showRow(f"{stem}{number}", images.get(f"{stem}{number}"))
            self._forms[stem].showRow(field, number <= count, IMAGE_TITLES[stem] if number == 1 else later)
        cell, _, example = _NUMBERS[stem]
        recorded = [number for each in frames for number in (each.times if stem == "dce" else each.b_values)]
        self._typed[stem].widget.visible = bool(chosen)
        self._numbers[stem].placeholderText = " ".join(f"{n:g}" for n in recorded) or f"not known; {example}"
        setText(self._numbers[stem], self.state.get(f"{self.session.visit}.{cell}", ""))
