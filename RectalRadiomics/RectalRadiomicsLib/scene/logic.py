"""The module without its panels, for scripts. Each call waits for its result; bad input raises InputError."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import slicer

from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import REGIONS, VISITS
from RectalRadiomicsLib.scene import assist, choosing, contours, loading, results
from RectalRadiomicsLib.scene.clinical import chooseModel
from RectalRadiomicsLib.scene.frames import proxyOf
from RectalRadiomicsLib.scene.jobs import Job, command
from RectalRadiomicsLib.scene.state import State, stemOf
from RectalRadiomicsLib.scene.volumes import Node, forget
from RectalRadiomicsLib.scene.worker import Outcome


class RectalRadiomicsLogic:
    """It works on the same choices as the panels, which are saved with the scene."""

    def __init__(self, scene: Node | None = None) -> None:
        self.state = State(scene or slicer.mrmlScene)

    def newPatient(self, name: str | None = None, **clinical: object) -> None:
        """Forget the last patient's images, contours, clinical values and result."""
        self.state.clear()
        self.state.set("patient", name)
        self.setClinical(**clinical)

    def setClinical(self, **values: object) -> None:
        """Values by the names of a model's terms. They replace all earlier ones."""
        self.state.set("clinical", {name: "" if value is None else str(value) for name, value in values.items()})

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
        """Give a visit all its nodes. ``segments`` maps regions to segment IDs, where their names do not say."""
        if visit not in VISITS or not set(segments or ()) <= set(REGIONS):
            raise InputError(f"The visits are {', '.join(VISITS)}, and the regions {', '.join(REGIONS)}.")
        state = self.state
        if visit == "pre" and state.get("pre.examination") and t2w is not state.reference("pre.anchor"):
            raise InputError("This T2w image may be another patient's; call newPatient first.")
        state.clear(f"{visit}.")
        columns = {"t2w": t2w, "t1w": t1w, "adc": adc}
        for stem, given in {"dwi": dwi, "dce": dce}.items():
            nodes = given if isinstance(given, Sequence) else [proxyOf(given)]
            columns |= {f"{stem}{number}": node for number, node in enumerate(nodes, 1)}
        for column, node in columns.items():
            if node and not node.IsA("vtkMRMLScalarVolumeNode"):
                raise InputError(f"'{node.GetName()}' is no volume; give {stemOf(column)} a volume or a proxy node.")
            choosing.chooseImage(state, visit, column, node)
        contours.chooseSegmentation(state, visit, segmentation)
        for region, segmentId in (segments or {}).items():
            if segmentation is None or segmentId not in contours.segmentsOf(segmentation):
                raise InputError(f"There is no segment with the ID '{segmentId}'; give one of the segmentation's.")
            contours.chooseSegment(state, visit, region, segmentId)
        state.set(f"{visit}.completeResponse", completeResponse and visit != "pre")
        for cell, values in {"b_values": bValues, "dce_times": dceTimes, "align": align}.items():
            state.set(f"{visit}.{cell}", " ".join(map(str, values)))

    def loadPatient(self, cohort: StrPath, patient: str) -> None:
        """Load one patient of a cohort table, with contours and clinical values."""
        found = [each for each in read_cohort(cohort).patients if each.id == patient]
        if not found:
            raise InputError(f"{cohort} has no patient '{patient}'; give an ID from its patient column.")
        loading.loadPatient(self.state, found[0])

    def loadSyntheticPatient(self) -> None:
        Job(partial(loading.loadingSample, self.state)).wait()

    def complete(self, region: str, visit: str = "pre") -> None:
        """Complete the marks in a region's segment into the whole region."""
        Job(partial(assist.completing, self.state, visit, region)).wait()
        assist.applyPreview(self.state)

    def carryContours(self, visit: str = "post") -> None:
        """Draft a later visit's undrawn regions from those before treatment."""
        Job(partial(assist.carrying, self.state, visit)).wait()
        assist.applyPreview(self.state)

    def extract(self, protocol: StrPath = "standard", *, engine: str = "builtin") -> dict[str, float]:
        """A protocol's features by column, NaN where one cannot be computed. They also go to ``featureTable``."""
        self.state.set("engine", engine)
        return Job(partial(results.extracting, self.state, str(protocol))).wait()[0]

    def predict(self, model: StrPath, *, engine: str = "builtin", contourVariations: int = 0) -> results.Result:
        """Apply a stored model or a model file."""
        chooseModel(self.state, load_model(model))
        self.state.set("engine", engine)
        self.state.set("variations", contourVariations)
        return Job(partial(results.predicting, self.state)).wait()

    @property
    def prediction(self) -> Prediction | None:
        """The last result with the present clinical values; None once an image or a contour has changed."""
        forget()
        result = results.currentResult(self.state)
        return result.prediction if result else None

    @property
    def featureTable(self) -> Node | None:
        return self.state.reference("table")

    def exportPage(self, path: StrPath) -> None:
        Job(partial(results.exportingPage, self.state, Path(path))).wait()

    def run(self, *arguments: object) -> Outcome:
        """Any command of ``rectal-radiomics``, such as ``run("extract", cohort, "--out", features)``."""
        return Job(command(*arguments)).wait()
