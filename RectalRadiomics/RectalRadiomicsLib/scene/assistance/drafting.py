"""Drafts from an nnU-Net model for the visit on screen."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.cli.protocol import Done
from rectal_radiomics.imaging.regions import read_regions
from RectalRadiomicsLib.scene.assistance.completion import takeDraft
from RectalRadiomicsLib.scene.contours.regions import readySegmentation
from RectalRadiomicsLib.scene.images.export import exportImages
from RectalRadiomicsLib.scene.nodes.transforms import carried
from RectalRadiomicsLib.scene.state.patient import Visit
from RectalRadiomicsLib.scene.work.jobs import Steps


@dataclass(frozen=True)
class Network:
    """A model folder, with what the command's ``--channels`` and ``--labels`` would say of it."""

    folder: Path
    channels: str = ""
    labels: str = ""

    def command(self, table: Path) -> list[object]:
        return ["draft", table, "--network", self.folder, f"--channels={self.channels}", f"--labels={self.labels}"]


@dataclass(frozen=True)
class Draft:
    patient: str
    visit: str
    path: Path


def draftingVisit(
    visit: Visit, network: Network, folder: Path, saveForUndo: Callable[[], object] = lambda: None
) -> Steps[Done]:
    """Fill the regions that are not drawn."""
    readySegmentation(visit)
    image = visit.drawnOn
    done = yield network.command(exportImages(visit, folder))
    (draft,) = done.value("drafts", list[Draft])
    regions = {name: carried(mask, None, image) for name, mask in read_regions(draft.path).items()}
    takeDraft(visit, image, regions, saveForUndo)
    return done
