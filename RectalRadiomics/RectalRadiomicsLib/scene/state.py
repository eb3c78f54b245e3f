"""The patient on screen, kept in the module's parameter node so that it is saved and cleared with the scene."""

import json
import re
import uuid
from typing import Any

import slicer

from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.scene.volumes import Node, nodesOf, removeNode

IMAGE_TITLES = {"t2w": "T2w", "adc": "ADC", "dwi": "DWI", "t1w": "T1w", "dce": "DCE", "image": "Image"}
VISIT_WORDS = {"pre": "before treatment", "mid": "during treatment", "post": "after treatment"}
PREVIEW = "RectalRadiomics.Preview"

_TAG = "RectalRadiomics"
_SETTINGS = ("model", "engine", "protocol", "variations")
"""What stays from one patient to the next."""


def stemOf(column: str) -> str:
    """``dce`` for ``dce3``."""
    return column.rstrip("0123456789")


def naturalOrder(name: str) -> list[str]:
    """Phase 2 before phase 10."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


class State:
    """Values are JSON. A visit's values and nodes are under ``<visit>.<name>``, named like a cohort table's columns."""

    def __init__(self, scene: Node) -> None:
        self.scene = scene

    @property
    def node(self) -> Node:
        node = self.scene.GetSingletonNode(_TAG, "vtkMRMLScriptedModuleNode")
        if node is None:
            node = slicer.vtkMRMLScriptedModuleNode()
            node.SetSingletonTag(_TAG)
            node.SetName(_TAG)
            node = self.scene.AddNode(node)
        return node

    def get(self, key: str, default: Any = None) -> Any:
        text = self.node.GetParameter(key)
        return json.loads(text) if text else default

    def set(self, key: str, value: Any) -> None:
        if value is None:
            self.node.UnsetParameter(key)
        else:
            self.node.SetParameter(key, json.dumps(value))

    def reference(self, role: str) -> Node | None:
        return self.node.GetNodeReference(role)

    def refer(self, role: str, node: Node | None) -> None:
        self.node.SetNodeReferenceID(role, node.GetID() if node else None)
        self.node.Modified()

    def _roles(self) -> list[str]:
        return [self.node.GetNthNodeReferenceRole(n) for n in range(self.node.GetNumberOfNodeReferenceRoles())]

    def nodes(self, prefix: str) -> dict[str, Node]:
        found = {role.removeprefix(prefix): self.reference(role) for role in self._roles() if role.startswith(prefix)}
        return {name: found[name] for name in sorted(found, key=naturalOrder) if found[name]}

    def images(self, visit: str) -> dict[str, Node]:
        """By column: t2w, adc, t1w, dwi1 to dwiN and dce1 to dceN. The first of a series may be a sequence."""
        found = self.nodes(f"{visit}.")
        return {name: found[name] for stem in IMAGE_TITLES for name in found if stemOf(name) == stem}

    def allImages(self) -> list[Node]:
        return [node for visit in VISITS for node in self.images(visit).values()]

    def drawnOn(self, visit: str) -> Node | None:
        """The image that a visit's contours are drawn on: its T2w if there is one."""
        images = self.images(visit)
        return next((images[name] for name in ("t2w", "image", "t1w", *images) if name in images), None)

    def segmentation(self, visit: str) -> Node | None:
        return self.reference(f"{visit}.segmentation")

    @property
    def preview(self) -> Node | None:
        """An assisted contour that is not applied yet. It is not saved, so no reference may name it."""
        nodes = nodesOf(self.scene, "vtkMRMLSegmentationNode")
        return next((node for node in nodes if node.GetAttribute(PREVIEW)), None)

    def clear(self, prefix: str = "") -> None:
        """Forget the patient, or with a prefix one visit. The nodes stay in the scene."""
        if self.preview:
            removeNode(self.preview)
        with slicer.util.NodeModify(self.node):
            for key in self.node.GetParameterNames():
                if key.startswith(prefix) and key not in _SETTINGS:
                    self.set(key, None)
            for role in self._roles():
                if role.startswith(prefix):
                    self.refer(role, None)
            if not prefix:
                self.set("serial", uuid.uuid4().hex)  # By which the panels know that this is someone else.
