"""What the panels share: the scene's state, the visit on show, the models, and a worker that is ready to go."""

from collections.abc import Callable
from pathlib import Path

import slicer

from RectalRadiomicsLib.scene.library import Library
from RectalRadiomicsLib.scene.state import State
from RectalRadiomicsLib.scene.volumes import Node
from RectalRadiomicsLib.scene.worker import Worker


class Session:
    def __init__(self, refresh: Callable[[], None], goTo: Callable[[str], None]) -> None:
        self.state = State(slicer.mrmlScene)
        self.library = Library(Path(slicer.app.userSettings().fileName()).parent / "RectalRadiomics" / "models")
        self.visit = "pre"
        self.strangers: list[Node] = []
        """Loaded images that may be another patient's. No result is shown until the user has said."""
        self.featureTable: Path | None = None
        """The table that Cohort extracted last, for Models to take up."""
        self.nextPatient: Callable[[], None]
        self.refresh, self.goTo = refresh, goTo
        self._standby: Worker | None = None

    def warmUp(self) -> None:
        """Loading the libraries takes longer than a prediction, so it is done before the click."""
        self._standby = self._standby or Worker()

    def takeWorker(self) -> Worker:
        if self._standby and not self._standby.alive:
            self.coolDown()
        worker, self._standby = self._standby or Worker(), None
        return worker

    def coolDown(self) -> None:
        if self._standby:
            self._standby.stop()
        self._standby = None
