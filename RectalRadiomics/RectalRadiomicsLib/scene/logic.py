"""The module without its panels. The panels work through one of these, which is ``widget.logic``."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

import slicer

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL
from rectal_radiomics.files import StrPath
from rectal_radiomics.findings import Finding, errors_by_patient, refuse_everyone
from rectal_radiomics.measurements.measurement import Measurement
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import REGIONS, VISITS
from rectal_radiomics.tables.site_columns import provenance
from RectalRadiomicsLib.scene.assistance import completion, judging
from RectalRadiomicsLib.scene.cohort import loading
from RectalRadiomicsLib.scene.cohort.desk import Desk
from RectalRadiomicsLib.scene.cohort.worklist import Entry, Worklist
from RectalRadiomicsLib.scene.contours import approval, findings, marks, preview, regions
from RectalRadiomicsLib.scene.images import choosing
from RectalRadiomicsLib.scene.nodes.frames import proxyOf
from RectalRadiomicsLib.scene.nodes.segments import segmentsOf
from RectalRadiomicsLib.scene.nodes.volumes import Node, forget
from RectalRadiomicsLib.scene.prediction import exporting, features, results
from RectalRadiomicsLib.scene.prediction.clinical import chooseModel
from RectalRadiomicsLib.scene.prediction.library import Library
from RectalRadiomicsLib.scene.state.patient import State, Visit, stemOf
from RectalRadiomicsLib.scene.work.jobs import Job, Task, command
from RectalRadiomicsLib.scene.work.worker import Standby

T = TypeVar("T")


class RectalRadiomicsLogic:
    """Each call waits for its result, and bad input raises InputError. All choices are saved with the scene.

    Args:
        scene: The MRML scene; by default the application's.
    """

    def __init__(self, scene: Node | None = None) -> None:
        self.state = State(scene or slicer.mrmlScene)
        self.desk = Desk(self.state)
        self.standby = Standby()

    @cached_property
    def library(self) -> Library:
        """The models on offer."""
        return Library(Path(slicer.app.userSettings().fileName()).parent / "RectalRadiomics" / "models")

    def start(self, task: Task[T]) -> Job[T]:
        """Begin a task without waiting for it, as the panels do."""
        return Job(task, self.standby)

    def newPatient(self, name: str | None = None, **clinical: object) -> None:
        """Forget the last patient's images, contours, clinical values and result.

        Args:
            name: The new patient's ID.
            **clinical: As for ``setClinical``.
        """
        self.desk.save()
        self.state.clear()
        self.state.patient = str(name or "")
        self.setClinical(**clinical)

    def setClinical(self, **values: object) -> None:
        """Replace all clinical values.

        Args:
            **values: By the names or labels of a model's terms. ``centre`` and ``scanner`` stay until given anew.
        """
        given = {name: str(value) for name, value in values.items() if value is not None}
        self.state.clinical = dict.fromkeys(values, "") | given
        self.state.clinicalTable = ""
        self.state.tableValues = {}
        self.state.site |= provenance(given).labels

    def setVisit(
        self,
        visit: str = "pre",
        *,
        t2w: Node | None = None,
        t1w: Node | None = None,
        adc: Node | None = None,
        dwi: Node | Sequence[Node] = (),
        dce: Node | Sequence[Node] = (),
        segmentation: Node | None = None,
        segments: dict[str, str] | None = None,
        completeResponse: bool = False,
        bValues: Sequence[float] = (),
        dceTimes: Sequence[float] = (),
        align: Sequence[str] = (),
    ) -> None:
        """Give a visit all its nodes.

        Args:
            visit: ``pre``, ``mid`` or ``post``.
            t2w: The volume that the contours are drawn on.
            t1w: The volume before contrast.
            adc: The ADC map.
            dwi: A sequence, its proxy, or a volume for each b-value.
            dce: A sequence, its proxy, or a volume for each phase.
            segmentation: The contours.
            segments: The segment ID of each region, where the segments' names do not say.
            completeResponse: Whether no tumour is left.
            bValues: Those of ``dwi``, where it does not record them.
            dceTimes: The seconds of each phase, where ``dce`` does not record them.
            align: The images to align rigidly to T2w.
        """
        chosen = self._visit(visit)
        if visit == "pre" and chosen.examination and t2w is not chosen.anchor:
            raise InputError("This T2w image may be another patient's", "call newPatient first.")
        columns = {"t2w": t2w, "t1w": t1w, "adc": adc} | _numbered("dwi", dwi) | _numbered("dce", dce)
        for column, node in columns.items():
            _requireNode(node, slicer.vtkMRMLScalarVolumeNode, stemOf(column), "a volume node or a sequence's proxy")
        _requireNode(segmentation, slicer.vtkMRMLSegmentationNode, "segmentation", "a segmentation node")
        chosen.clear()
        for column, node in columns.items():
            choosing.chooseImage(chosen, column, node)
        regions.chooseSegmentation(chosen, segmentation)
        for region, segmentId in (segments or {}).items():
            if segmentation is None or segmentId not in segmentsOf(segmentation):
                raise InputError(f"There is no segment with the ID '{segmentId}'", "give one of the segmentation's.")
            regions.chooseSegment(chosen, _region(region), segmentId)
        chosen.completeResponse = bool(completeResponse) and visit != "pre"
        chosen.bValues = " ".join(map(str, bValues))
        chosen.dceTimes = " ".join(map(str, dceTimes))
        chosen.align = " ".join(align)

    def loadPatient(self, cohort: StrPath, patient: str) -> None:
        """Load a copy of one patient, with contours and clinical values. Nothing is saved back to the table.

        Args:
            cohort: The cohort table.
            patient: The patient's ID.
        """
        found = {each.id: each for each in read_cohort(cohort).patients}.get(patient)
        if found is None:
            raise InputError(f"{cohort} has no patient '{patient}'", "give an ID from its patient column.")
        self.desk.save()
        loading.showPatient(self.state, found, loading.readPatient(found), Path(cohort))

    def loadSyntheticPatient(self) -> None:
        """Make up a patient, and choose a demonstration model."""
        self.desk.save()
        self.start(partial(loading.loadingSample, self.state)).wait()

    def complete(self, region: str, visit: str = "pre") -> None:
        """Complete the marks in a region's segment into the whole region.

        Args:
            region: ``tumour``, ``rectum`` or ``mesorectum``.
            visit: ``pre``, ``mid`` or ``post``.
        """
        self.start(partial(completion.completing, self._visit(visit), _region(region))).wait()
        preview.applyPreview(self._visit(visit))

    def carryContours(self, visit: str = "post") -> None:
        """Draft a later visit's undrawn regions from those before treatment.

        Args:
            visit: ``mid`` or ``post``.
        """
        self.start(partial(completion.carrying, self._visit(visit))).wait()
        self._visit(visit).drafted = False  # A script may go on to predict. In a cohort they are still a draft.

    def openCohort(self, cohort: StrPath, *, reader: str | None = None) -> Worklist:
        """Open a worklist. Contours of the patients that are opened from it are saved to the table.

        Args:
            cohort: The cohort table.
            reader: The name that saved contours carry.
        """
        worklist = self.desk.open(Path(cohort))
        if reader is not None:
            self.desk.reader = reader
        return worklist

    def openVisit(self, patient: str, visit: str | None = None) -> None:
        """Save the patient on screen, and open one of the worklist.

        Args:
            patient: The patient's ID.
            visit: The visit to show; by default the first.
        """
        self.desk.show(patient, visit and self._visit(visit).name)

    def openNext(self) -> Entry | None:
        """Save the patient on screen, and open the next unfinished visit. Returns None if none is left."""
        return self.desk.showNext()

    def approve(self, visit: str | None = None) -> None:
        """Declare a visit's contours finished, and save them if they are a cohort's.

        A finding that would stop the patient raises ``Refusal``, and is then among ``findings``.

        Args:
            visit: By default the one on show.
        """
        chosen = self._visit(visit or self.state.shownVisit)
        preview.applyPreview(chosen)
        approval.requireTumour(chosen)
        found = judging.judgeContours(chosen)
        ofOtherImages = [each for each in self.findings if each.visit == chosen.name and not each.region]
        findings.noteFindings(chosen, dict.fromkeys([*found, *ofOtherImages]))
        if errors_by_patient(found):
            refuse_everyone(found)
        for region in REGIONS:
            marks.removeStrokes(chosen, region)
        approval.approve(chosen)
        self.desk.save()

    @property
    def findings(self) -> list[Finding]:
        """What approving, checking, extracting or predicting last found, and the model's own doubts."""
        found = findings.currentFindings(self.state, self.state.imaged)
        result = results.currentResult(self.state)
        if result:
            found += [each for each in result.prediction.findings if each.acceptable]
        return found

    def accept(self, finding: Finding) -> None:
        """Say that you have looked, and that this is right as it is. In a cohort it is written to the table.

        Args:
            finding: One of ``findings``.
        """
        findings.accept(self.state, finding)
        self.desk.save()

    def withdraw(self, finding: Finding) -> None:
        """Take an acceptance back.

        Args:
            finding: One of ``findings``.
        """
        findings.withdraw(self.state, finding)
        self.desk.save()

    def measure(self, visit: str = "pre") -> tuple[Measurement, ...]:
        """The radiologist's measurements, each with its value or the reason that the contours cannot give it.

        Args:
            visit: ``pre``, ``mid`` or ``post``.
        """
        return judging.measurementsOf(self._visit(visit))

    def extract(self, protocol: StrPath = DEFAULT_PROTOCOL, *, engine: str = "builtin") -> dict[str, float]:
        """A protocol's features by column, NaN where one cannot be computed. They also go to ``featureTable``.

        Args:
            protocol: A shipped protocol's name, a protocol file, a pyradiomics parameter file or a model.
            engine: ``builtin`` or ``pyradiomics``.
        """
        self.state.engine = engine
        return self.start(partial(features.extracting, self.state, str(protocol))).wait().values

    def predict(
        self, model: StrPath, *, engine: str = "builtin", contourVariations: int = 0, unproven: bool = False
    ) -> results.Result:
        """Apply a model to the patient.

        Args:
            model: A stored model's name, a model file, or the folder that holds one.
            engine: ``builtin`` or ``pyradiomics``.
            contourVariations: How many plausible variations of the contours to repeat the prediction on.
            unproven: Give the probability of a model that did not beat chance, marked as such.
        """
        chooseModel(self.state, load_model(model))
        self.state.engine = engine
        self.state.unproven = bool(unproven)
        self.state.variations = int(contourVariations)
        return self.start(partial(results.predicting, self.state)).wait()

    @property
    def prediction(self) -> Prediction | None:
        """The last result with the present clinical values; None once an image or a contour has changed."""
        forget()
        result = results.currentResult(self.state)
        if result is None:
            return None
        return result.prediction

    @property
    def featureTable(self) -> Node | None:
        """The table node with the features that were computed last."""
        return self.state.table

    def exportPage(self, path: StrPath) -> None:
        """Write the patient's page for the current result.

        Args:
            path: The HTML file.
        """
        self.start(partial(exporting.exportingPage, self.state, Path(path))).wait()

    def run(self, *arguments: object) -> Done:
        """Any command of ``rectal-radiomics``. The result has ``summary``, ``problems`` and typed ``findings``.

        Args:
            *arguments: As in the shell, such as ``"extract", cohort, "--out", features``.
        """
        return self.start(command(*arguments)).wait()

    def _visit(self, name: str) -> Visit:
        if name not in VISITS:
            raise InputError(f"There is no visit '{name}'", f"give one of {', '.join(VISITS)}.")
        return self.state.visits[name]


def _region(name: str) -> str:
    if name not in REGIONS:
        raise InputError(f"There is no region '{name}'", f"give one of {', '.join(REGIONS)}.")
    return name


def _requireNode(given: object, kind: type, argument: str, wanted: str) -> None:
    if given is not None and not isinstance(given, kind):
        raise InputError(f"{argument} cannot be a {type(given).__name__}", f"give it {wanted}.")


def _numbered(stem: str, given: Node | Sequence[Node]) -> dict[str, Node]:
    if isinstance(given, slicer.vtkMRMLNode):
        given = [proxyOf(given)]
    elif not isinstance(given, Sequence) or isinstance(given, str):
        given = [given]
    return {f"{stem}{number}": node for number, node in enumerate(given, 1)}
