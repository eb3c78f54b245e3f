"""The format of what the module keeps in a scene, and how a scene of an earlier format is brought up to it."""

import json

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.scene.nodes.origin import STANDING
from RectalRadiomicsLib.scene.nodes.volumes import Node, nodesOf
from RectalRadiomicsLib.scene.state.stored import refer

FORMAT_VERSION = 2


def upgrade(parameters: Node) -> None:
    """Format 1 had no number. Nor has a node that was just made or cleared, which has nothing to change."""
    version = int(parameters.GetParameter("version") or 1)
    if version == FORMAT_VERSION:
        return
    if version > FORMAT_VERSION:
        raise InputError(
            f"This scene has format {version}, which is newer than this program",
            "update RectalRadiomics, or close the scene.",
            kind="newer-format",
        )
    parameters.SetParameter("version", str(FORMAT_VERSION))
    _fromVersion1(parameters)


def _fromVersion1(parameters: Node) -> None:
    def take(key: str) -> str:
        text = parameters.GetParameter(key)
        parameters.UnsetParameter(key)
        return text

    def put(key: str, value: object) -> None:
        if value:
            parameters.SetParameter(key, json.dumps(value))

    if parameters.GetParameter("serial") or parameters.GetParameter("label"):
        for browser in nodesOf(parameters.GetScene(), "vtkMRMLSequenceBrowserNode"):
            sequence = browser.GetMasterSequenceNode()
            browser.SetAttribute(STANDING, sequence and sequence.GetAttribute(STANDING))
    take("previewOf")
    link = json.loads(take("cohort") or "{}")
    put("cohort", link.get("table"))
    for visit in VISITS:
        put(f"{visit}.bValues", json.loads(take(f"{visit}.b_values") or "null"))
        put(f"{visit}.dceTimes", json.loads(take(f"{visit}.dce_times") or "null"))
        examination = json.loads(take(f"{visit}.examination") or "[]")
        put(f"{visit}.examination", dict(zip(("patient", "date"), examination, strict=False)))
        saved = link.get("saved", {}).get(visit)
        put(f"{visit}.saved", saved)
        put(f"{visit}.approved", saved)  # Format 1 knew no drafts: what was saved was finished.
        put(f"{visit}.savedApproved", "tumour" in (saved or ()))
        refer(parameters, f"{visit}.loaded", parameters.GetNodeReference(f"loaded.{visit}"))
        refer(parameters, f"loaded.{visit}", None)
