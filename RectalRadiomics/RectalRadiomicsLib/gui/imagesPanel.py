"""Step 1: which loaded volume is which."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import qt
import slicer

from rectal_radiomics.errors import InputError
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.common.session import Session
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
from RectalRadiomicsLib.scene.images import choosing, proposing
from RectalRadiomicsLib.scene.images.columns import columnsOf
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES, stemOf

_HINTS = {
    "t2w": "The contours are drawn on this image. It is enough by itself.",
    "sagittal": "The sagittal T2w, which is shown and never measured.",
    "adc": "The scanner's ADC map, in any usual unit.",
    "t1w": "T1w before contrast.",
    "image": "The image of a pyradiomics batch table.",
    "dwi": "A sequence of b-values, or one volume for each. Needed only where there is no ADC map.",
    "dce": "A sequence with all the phases, or the phase before contrast and then each later one.",
}


@dataclass(frozen=True)
class _Numbers:
    """What the user may type about a series of volumes."""

    attribute: str
    title: str
    example: str
    hint: str


_NUMBERS = {
    "dwi": _Numbers("bValues", "b-values", "0 800", "One for each volume, in s/mm²."),
    "dce": _Numbers("dceTimes", "Times (s)", "-10 30 60", "Each phase's seconds after contrast, negative before it."),
}


@dataclass(frozen=True)
class _Row:
    widget: Widget
    choice: NodeChoice
    eye: Widget


class ImagesPanel:
    def __init__(self, session: Session) -> None:
        self.session, self.state = session, session.logic.state
        self.runner = Runner(session, "images")
        guarded = self.runner.guarded
        self._rows: dict[str, _Row] = {}
        self._forms = {stem: Form() for stem in ("single", *_NUMBERS)}
        self._numbers: dict[str, Widget] = {}
        self._typed: dict[str, Form] = {}
        series = []
        for stem, numbers in _NUMBERS.items():
            edit = lineEdit(numbers.attribute, guarded(partial(self._type, numbers.attribute)))
            self._numbers[stem] = tip(edit, f"{numbers.hint} Grey numbers were read from the images.")
            self._typed[stem] = Form((numbers.title, edit))
            series += [self._forms[stem].widget, self._typed[stem].widget]
        for form in (*self._forms.values(), *self._typed.values()):
            form.widget.layout().setColumnMinimumWidth(0, 84)
        hint = "Correct rigidly for the patient having moved between the T2w image and the others."
        self._align = checkBox("Align the other images to T2w", guarded(self._setAlign), "align", hint)
        self._advice = label(name="imagesAdvice")
        self._next = button("Next: segment", partial(session.goTo, "segment"), "toSegment", primary=True)
        loaders = [button("Load files…", slicer.util.openAddDataDialog, "loadFiles")]
        if hasattr(slicer.modules, "dicom"):
            loaders.append(button("Load DICOM…", partial(slicer.util.selectModule, "DICOM"), "loadDicom"))
        forms = self._forms["single"].widget, *series
        self.widget = column(self._advice, row(*loaders), *forms, self._align, self.runner.widget, self._next)

    def _row(self, name: str) -> _Row:
        if name not in self._rows:
            stem = stemOf(name)
            choice = NodeChoice(name, proposing.IMAGE_CLASSES, self.runner.guarded(partial(self._choose, name)))
            eye = tip(qt.QToolButton(), "Show this image in the large view.")
            eye.objectName = f"{name}Show"
            eye.icon = qt.QIcon(":/Icons/Small/SlicerVisible.png")
            eye.connect("clicked()", lambda: self.session.views.showImage(choice.widget.currentNode()))
            self._rows[name] = _Row(row(tip(choice.widget, _HINTS[stem]), eye, wide=choice.widget), choice, eye)
            title = IMAGE_TITLES.get(stem, stem.capitalize())
            self._forms.get(stem, self._forms["single"]).add(title, self._rows[name].widget)
        return self._rows[name]

    def _choose(self, name: str, node: Node | None) -> None:
        visit = self.state.shown
        if name == "sagittal":
            visit.sagittal = node
            return
        if name == "t2w":  # It may be another patient's.
            self.session.logic.desk.save()
        choosing.chooseImage(visit, name, node)
        if name == "t2w" and node and len(visit.images) == 1:
            proposing.proposeCompanions(visit)

    def _type(self, attribute: str, text: str) -> None:
        setattr(self.state.shown, attribute, text)

    def _setAlign(self, wanted: bool) -> None:
        choosing.setAlign(self.state.shown, ("t1w", "adc", "dce") if wanted else ())

    def refresh(self) -> None:
        visit = self.state.shown
        images = visit.images
        self._showRow("t2w", images.get("t2w"))
        self._showRow("sagittal", visit.sagittal)
        for name in ("adc", "t1w"):
            self._showRow(name, images.get(name))
        self._forms["single"].showRow(self._showRow("image", images.get("image")), "image" in images)
        for stem in _NUMBERS:
            self._refreshSeries(stem, images)
        self._align.visible = "t2w" in images and len(images) > 1
        self._align.checked = bool(visit.align)
        self._next.enabled = bool(images)
        if images:
            self._advice.text = "Check that each image is in its place. Only T2w is required."
        else:
            self._advice.text = "Load the patient's MRI, or choose it below. Only T2w is required."

    def _showRow(self, name: str, node: Node | None) -> Widget:
        each = self._row(name)
        each.choice.show(node)
        each.eye.enabled = bool(node)
        return each.widget

    def _refreshSeries(self, stem: str, images: dict[str, Node]) -> None:
        """A sequence takes one row. Separate volumes take one each, with an empty row for the next."""
        chosen = [int(name.removeprefix(stem)) for name in images if stemOf(name) == stem]
        columns = []
        with suppress(InputError):  # Predict says what is wrong.
            columns = [each for name, each in columnsOf(self.state.shown).items() if stemOf(name) == stem]
        count = max([*chosen, int(stem == "dce")]) + 1
        if len(columns) > len(chosen):
            count = max(chosen)
        titles = {"dce": "DCE phase", "dwi": "DWI"}
        for number in range(1, max(count, sum(stemOf(name) == stem for name in self._rows)) + 1):
            field = self._showRow(f"{stem}{number}", images.get(f"{stem}{number}"))
            title = IMAGE_TITLES[stem] if number == 1 else f"{titles[stem]} {number}"
            self._forms[stem].showRow(field, number <= count, title)
        recorded: list[float] = []
        for each in columns:
            recorded += each.times if stem == "dce" else each.bValues
        self._typed[stem].widget.visible = bool(chosen)
        known = " ".join(f"{number:g}" for number in recorded)
        self._numbers[stem].placeholderText = known or f"not known; such as {_NUMBERS[stem].example}"
        setText(self._numbers[stem], getattr(self.state.shown, _NUMBERS[stem].attribute))
