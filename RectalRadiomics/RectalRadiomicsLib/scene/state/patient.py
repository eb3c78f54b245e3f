"""The patient on screen, kept in the module's parameter node. Renaming an attribute here needs a new format version."""

import re
import uuid
from dataclasses import dataclass, field
from functools import lru_cache

import slicer

from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.names import VISIT_MOMENTS, VISITS
from RectalRadiomicsLib.scene.nodes.origin import Examination
from RectalRadiomicsLib.scene.nodes.volumes import Node, forget, nodesOf, removeNode
from RectalRadiomicsLib.scene.state.stored import KEEPING_NAN, Referenced, Stored, refer, rolesOf
from RectalRadiomicsLib.scene.state.versions import upgrade

IMAGE_TITLES = {"t2w": "T2w", "adc": "ADC", "dwi": "DWI", "t1w": "T1w", "dce": "DCE", "image": "Image"}
PREVIEW = "RectalRadiomics.Preview"
"""The attribute that marks the preview's node, with its visit."""

_TAG = "RectalRadiomics"
_SETTINGS = ("version", "model", "engine", "protocol", "variations")
"""What stays from one patient to the next."""

Digests = dict[str, str]
"""Of each contour's voxels, by the contour's name."""


def stemOf(column: str) -> str:
    """``dce`` for ``dce3``."""
    return column.rstrip("0123456789")


def naturalOrder(name: str) -> str:
    """Phase 2 before phase 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name)


@lru_cache(64)
def _rolesUnder(roles: tuple[str, ...], prefix: str) -> list[str]:
    """Cached, as is the next, since each refresh asks hundreds of times."""
    return sorted((role for role in roles if role.startswith(prefix)), key=naturalOrder)


@lru_cache(64)
def _imageColumns(names: tuple[str, ...]) -> list[str]:
    stems = list(IMAGE_TITLES)
    return sorted((name for name in names if stemOf(name) in stems), key=lambda name: stems.index(stemOf(name)))


@dataclass(frozen=True)
class Computed:
    """The features behind a prediction."""

    inputs: str
    """The fingerprint of all that they were computed from."""
    rows: tuple[dict[str, float], ...]
    """For the contours as drawn, and then for each variation of them."""
    synthetic: bool
    notes: tuple[str, ...]
    acquisition: dict[str, str] = field(default_factory=dict)
    """The scanner and its settings, by column."""
    accepted: tuple[Finding, ...] = ()
    """The findings that would have stopped it."""

    __pydantic_config__ = KEEPING_NAN


class Visit:
    """One examination's images and contours, and what the user said about them."""

    examination = Stored[Examination | None](Examination | None, None)
    anchor = Referenced()
    """The last T2w image that was chosen, even if the place is empty now."""
    sagittal = Referenced()
    highB = Referenced()
    """These two are shown, and never measured."""
    bValues = Stored(str, "")
    dceTimes = Stored(str, "")
    align = Stored(str, "")

    segmentation = Referenced()
    segments = Stored[dict[str, str | None]](dict[str, str | None], {})
    """The ID of each region's segment, where the user chose it."""
    completeResponse = Stored(bool, False)
    drafted = Stored(bool, False)
    """A program drew the contours, and nobody has approved them since."""
    approved = Stored[Digests](Digests, {})

    findings = Stored[tuple[Finding, ...]](tuple[Finding, ...], ())
    findingsFor = Stored[Digests](Digests, {})
    accepted = Stored(str, "")
    """As in a cohort table's column ``accept``."""
    acceptedFor = Stored[Digests](Digests, {})

    contourSources = Stored[dict[str, Source]](dict[str, Source], {})
    """What its file said of each contour that came from a table, by the contour's digest, so until it is changed."""
    loaded = Referenced()
    """The segmentation that came from the cohort table."""
    saved = Stored[Digests](Digests, {})
    savedAt = Stored(int, 0)
    """The modification time of the file that the contours are saved to, when it was last read or written."""
    savedApproved = Stored(bool, False)
    savedAccepted = Stored(str, "")
    savedTyped = Stored[dict[str, str]](dict[str, str], {})
    """The ``typedCells`` that the cohort table has."""

    def __init__(self, state: "State", name: str) -> None:
        self.state = state
        self.name = name
        self.prefix = f"{name}."
        self.words = VISIT_MOMENTS[name]

    @property
    def node(self) -> Node:
        return self.state.node

    @property
    def images(self) -> dict[str, Node]:
        """By column: t2w, adc, t1w, dwi1 to dwiN and dce1 to dceN. The first of a series may be a sequence."""
        found = self._nodes(self.prefix)
        return {column: found[column] for column in _imageColumns(tuple(found))}

    def setImage(self, column: str, node: Node | None) -> None:
        refer(self.node, self.prefix + column, node)

    @property
    def drawnOn(self) -> Node | None:
        """The image that the contours are drawn on: the T2w if there is one."""
        images = self.images
        return next((images[column] for column in ("t2w", "image", "t1w", *images) if column in images), None)

    @property
    def imageContours(self) -> dict[str, Node]:
        """The segmentations that a cohort table gives for one image, by column, such as tumour_adc."""
        return self._nodes(f"{self.prefix}own.")

    def setImageContour(self, column: str, node: Node) -> None:
        refer(self.node, f"{self.prefix}own.{column}", node)

    @property
    def typedCells(self) -> dict[str, str]:
        """What the user set, under the names of a cohort table's columns."""
        return {"b_values": self.bValues, "dce_times": self.dceTimes, "align": self.align}

    @property
    def nodes(self) -> list[Node]:
        return list(self._nodes(self.prefix).values())

    def _nodes(self, prefix: str) -> dict[str, Node]:
        parameters = self.node
        found = {}
        for role in _rolesUnder(rolesOf(parameters), prefix):
            node = parameters.GetNodeReference(role)
            if node:
                found[role.removeprefix(prefix)] = node
        return found

    def clear(self) -> None:
        """Forget this visit. Its nodes stay in the scene."""
        _clear(self.state, self.prefix)

    def moveTo(self, other: "Visit") -> None:
        """Become another visit, with the images, the contours and all that was said about them."""
        other.clear()
        for role, node in self._nodes(self.prefix).items():
            refer(self.node, other.prefix + role, node)
        for key in self.node.GetParameterNames():
            if key.startswith(self.prefix):
                self.node.SetParameter(other.prefix + key.removeprefix(self.prefix), self.node.GetParameter(key))
        self.clear()


class State:
    prefix = ""

    model = Stored(str, "")
    """The whole model file, so that the scene shows the same result on a machine that lacks it."""
    engine = Stored(str, "builtin")
    protocol = Stored(str, DEFAULT_PROTOCOL)
    variations = Stored(int, 0)

    serial = Stored(str, "")
    """New for each patient, so that the panels know when this is someone else."""
    patient = Stored(str, "")
    """The ID from a cohort table, from DICOM or from a script."""
    label = Stored(str, "")
    """What to call a patient who has no ID."""
    clinical = Stored[dict[str, str]](dict[str, str], {})
    """What was typed, or given by a script."""
    clinicalTable = Stored(str, "")
    spreadsheet = Stored(str, "")
    """A second table, whose clinical values are joined to it."""
    tableValues = Stored[dict[str, str]](dict[str, str], {})
    """The patient's row of that table, as the chosen model reads it."""
    site = Stored[dict[str, str]](dict[str, str], {})
    """The ``centre`` and the ``scanner``, where the table or the user named them."""
    unproven = Stored(bool, False)
    """Whether the probability of a model that did not beat chance was asked for."""
    cohort = Stored(str, "")
    """The path of the table that the contours are saved to."""
    shownVisit = Stored(str, "pre")
    result = Stored[Computed | None](Computed | None, None)
    table = Referenced()

    def __init__(self, scene: Node) -> None:
        self.scene = scene
        self.visits = {name: Visit(self, name) for name in VISITS}
        self.pre = self.visits["pre"]

    @property
    def node(self) -> Node:
        node = self.scene.GetSingletonNode(_TAG, "vtkMRMLScriptedModuleNode")
        if node is None:
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(_TAG)
            node.SetName(_TAG)
            node = self.scene.AddNode(node)
        upgrade(node)
        return node

    @property
    def shown(self) -> Visit:
        return self.visits[self.shownVisit]

    @property
    def imaged(self) -> list[Visit]:
        """The visits that have an image."""
        return [visit for visit in self.visits.values() if visit.images]

    @property
    def images(self) -> list[Node]:
        found: list[Node] = []
        for visit in self.visits.values():
            found.extend(visit.images.values())
        return found

    @property
    def patientName(self) -> str:
        return self.patient or self.label or "Patient"

    @property
    def preview(self) -> Node | None:
        """The completed contours that are not applied yet. They are not saved, so no reference may name them."""
        nodes = nodesOf(self.scene, "vtkMRMLSegmentationNode")
        return next((node for node in nodes if node.GetAttribute(PREVIEW)), None)

    def clear(self) -> None:
        """Forget the patient. The nodes stay in the scene."""
        _clear(self, "")
        forget()
        self.serial = uuid.uuid4().hex


def _clear(state: State, prefix: str) -> None:
    if state.preview:
        removeNode(state.preview)
    parameters = state.node
    with slicer.util.NodeModify(parameters):
        for key in parameters.GetParameterNames():
            if key.startswith(prefix) and key not in _SETTINGS:
                parameters.UnsetParameter(key)
        for role in rolesOf(parameters):
            if role.startswith(prefix):
                refer(parameters, role, None)
