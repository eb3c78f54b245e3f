"""What the panels share: the logic, and the ways to one another."""

from collections.abc import Callable
from dataclasses import dataclass, field

from RectalRadiomicsLib.gui.viewer.views import Views
from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic
from RectalRadiomicsLib.scene.nodes.volumes import Node


@dataclass
class Session:
    logic: RectalRadiomicsLogic
    views: Views
    refresh: Callable[[], None]
    goTo: Callable[[str], None]
    strangers: list[Node] = field(default_factory=list)
    """Loaded images that may be another patient's. No result is shown until the user has said."""
    loose: list[Node] = field(default_factory=list)
    """Loaded contours that belong to no visit. They are hidden when the patient changes."""
    showsTable: bool = False
    """Whether Predict has the features table beside the slices, in place of the result."""
