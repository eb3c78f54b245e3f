"""The three regions, each with its button, its segment and its volume."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import qt

from rectal_radiomics.names import REGION_COLOURS
from RectalRadiomicsLib.gui.widgets import Choice, Widget, button, label
from RectalRadiomicsLib.scene.contours import marks, preview, regions
from RectalRadiomicsLib.scene.contours.regions import DRAWING_ORDER
from RectalRadiomicsLib.scene.nodes.segments import segmentsOf
from RectalRadiomicsLib.scene.state.patient import Visit


@dataclass(frozen=True)
class _Row:
    select: Widget
    segment: Choice
    volume: Widget
    complete: Widget


class RegionRows:
    def __init__(
        self,
        select: Callable[[str], object],
        assign: Callable[[str, str | None], object],
        complete: Callable[[str], object],
    ) -> None:
        self.widget = qt.QWidget()
        grid = qt.QGridLayout(self.widget)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        self._rows: dict[str, _Row] = {}
        for line, region in enumerate(DRAWING_ORDER):
            hint = f"Fill in the {region} between its marks."
            each = self._rows[region] = _Row(
                _regionButton(region, partial(select, region)),
                Choice(f"{region}Segment", partial(assign, region), f"The {region}'s segment."),
                _volumeLabel(region),
                button("Complete", partial(complete, region), f"{region}Complete", hint),
            )
            for position, widget in enumerate((each.select, each.segment.widget, each.volume, each.complete)):
                grid.addWidget(widget, line, position)

    def refresh(self, visit: Visit, inHand: str, *, busy: bool) -> None:
        """The choice of segments comes first, since it is how the user settles what the rest refuses."""
        names = {id: segment.GetName() for id, segment in segmentsOf(visit.segmentation).items()}
        foreign = not all(map(marks.isOurs, names.values()))
        choices = [("None", None), *((name, id) for id, name in names.items())]
        for each in self._rows.values():
            each.segment.widget.visible = foreign or len(set(names.values())) < len(names)
            each.segment.offer(choices)
            each.volume.text = ""
        for region, each in self._rows.items():
            each.segment.offer(choices, regions.segmentFor(visit, region))
        drawn = regions.drawnRegions(visit, visit.drawnOn)
        volumes = regions.volumesOf(drawn | preview.previewedRegions(visit))
        for region, each in self._rows.items():
            each.select.checked = regions.segmentFor(visit, region) == inHand
            each.volume.text = f"{volumes[region]:.1f} mL" if region in volumes else "not drawn"
            each.complete.enabled = bool(marks.marksOf(visit, region)) and not busy


def _regionButton(region: str, action: Callable[[], object]) -> Widget:
    key = region[0].upper()
    widget = button(f"{region.capitalize()} ({key})", action, region, f"Draw the {region}. The key is {key}.")
    swatch = qt.QPixmap(14, 14)
    swatch.fill(qt.QColor.fromRgbF(*REGION_COLOURS[region]))
    widget.icon = qt.QIcon(swatch)
    widget.checkable = True
    return widget


def _volumeLabel(region: str) -> Widget:
    widget = label(name=f"{region}Volume")
    widget.alignment = qt.Qt.AlignRight | qt.Qt.AlignVCenter
    widget.wordWrap = False
    widget.setMinimumWidth(70)
    return widget
