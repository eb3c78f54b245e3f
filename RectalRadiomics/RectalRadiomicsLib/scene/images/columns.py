"""A visit's images as a cohort table's columns, with their b-values and times."""

from dataclasses import dataclass, replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.volume import Frames, Volume
from RectalRadiomicsLib.scene.nodes.frames import framesOf
from RectalRadiomicsLib.scene.nodes.origin import isSynthetic
from RectalRadiomicsLib.scene.nodes.transforms import carried
from RectalRadiomicsLib.scene.nodes.volumes import Node
from RectalRadiomicsLib.scene.state.patient import IMAGE_TITLES, Visit, stemOf

_DAY = 86400


@dataclass(frozen=True)
class Column:
    """One volume of a visit, before any parent transform, with its b-value or its time where that is known."""

    node: Node
    volume: Volume
    bValues: tuple[float, ...]
    times: tuple[float, ...]

    @property
    def inWorld(self) -> Volume:
        return replace(carried(self.volume, self.node), synthetic=isSynthetic(self.node))


def columnsOf(visit: Visit) -> dict[str, Column]:
    """A visit's images with one frame in each column, so that a sequence fills dce1 to dceN."""
    images, columns = visit.images, {}
    for name, node in images.items():
        frames, stem = framesAs(name, node), stemOf(name)
        count, place = len(frames.volumes), f"{IMAGE_TITLES[stem]} {visit.words}"
        if count == 1:
            columns[name] = Column(node, frames.volumes[0], frames.b_values, frames.times)
        elif stem == name:
            raise InputError(
                f"'{node.GetName()}' is a sequence of {count} frames", f"choose one volume as the {place}."
            )
        elif sum(stemOf(other) == stem for other in images) > 1:
            raise InputError(f"'{node.GetName()}' holds {count} frames", f"choose it alone as the {place}.")
        else:
            for n, volume in enumerate(frames.volumes):
                columns[f"{stem}{n + 1}"] = Column(node, volume, frames.b_values[n : n + 1], frames.times[n : n + 1])
    return _fromFirstPhase(columns)


def framesAs(column: str, node: Node) -> Frames:
    """Every DICOM image has a time, and an ADC map may name a b-value; they matter only to DCE and to DWI."""
    frames = framesOf(node)
    if stemOf(column) != "dwi":
        frames = replace(frames, b_values=())
    if stemOf(column) != "dce":
        frames = replace(frames, times=())
    return frames


def _fromFirstPhase(columns: dict[str, Column]) -> dict[str, Column]:
    """Times of day as seconds from the first phase, also over midnight."""
    times = {name: column.times[0] for name, column in columns.items() if column.times}
    if max(times.values(), default=0) - min(times.values(), default=0) > _DAY / 2:
        times = {name: (time + _DAY / 2) % _DAY for name, time in times.items()}
    start = min(times.values(), default=0)
    return columns | {name: replace(columns[name], times=(time - start,)) for name, time in times.items()}
