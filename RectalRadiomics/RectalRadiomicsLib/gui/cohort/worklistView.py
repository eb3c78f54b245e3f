"""The worklist as a table in the place of the views, to sort, filter and open visits from."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import qt

from rectal_radiomics.imaging.contour_states import STATES
from rectal_radiomics.names import VISITS
from RectalRadiomicsLib.gui.common.findingText import findingText
from RectalRadiomicsLib.gui.viewer import layouts
from RectalRadiomicsLib.gui.widgets import Choice, column, label, lineEdit, row, warningColour
from RectalRadiomicsLib.scene.cohort.desk import Desk
from RectalRadiomicsLib.scene.cohort.worklist import FILE_MISSING, UNFINISHED, Entry
from RectalRadiomicsLib.scene.state.patient import naturalOrder

_VISIT_TITLES = {"pre": "Before", "mid": "During", "post": "After"}
_STATE_ORDER = (FILE_MISSING, *STATES)


def _findingsText(entry: Entry) -> str:
    if entry.lacksT2w:
        return " ".join(["There is no T2w image.", *map(findingText, entry.errors)])
    if entry.known.findings is None:
        return ""
    shown = entry.errors or [finding for finding in entry.findings if finding.accepted or finding.severity == "warning"]
    if not shown and entry.state == "approved":
        return "No errors"
    return " ".join(map(findingText, shown))


@dataclass(frozen=True)
class _Column:
    title: str
    letters: int
    text: Callable[[Entry], str]
    rank: Callable[[Entry], Any]


def _volumeColumn(region: str, letters: int) -> _Column:
    def text(entry: Entry) -> str:
        if region not in entry.known.volumes:
            return ""
        return f"{entry.known.volumes[region]:.1f}"

    return _Column(f"{region.capitalize()} (mL)", letters, text, lambda entry: entry.known.volumes.get(region, -1))


_COLUMNS = (
    _Column("Patient", 18, lambda entry: entry.patient, lambda entry: naturalOrder(entry.patient)),
    _Column("Visit", 9, lambda entry: _VISIT_TITLES[entry.visit], lambda entry: VISITS.index(entry.visit)),
    _Column("Contours", 14, lambda entry: entry.state.capitalize(), lambda entry: _STATE_ORDER.index(entry.state)),
    _Column("Reader", 11, lambda entry: entry.reader, lambda entry: entry.reader),
    _volumeColumn("tumour", 15),
    _volumeColumn("mesorectum", 20),
    _Column("Findings", 20, _findingsText, lambda entry: (not entry.errors, _findingsText(entry))),
)
_FILTERS: dict[str, Callable[[Entry], object]] = {
    "All visits": lambda entry: True,
    "Unfinished": lambda entry: entry.state in UNFINISHED,
    "Drafts": lambda entry: entry.state == "draft",
    "Approved": lambda entry: entry.state == "approved",
    "Stopped by a finding": lambda entry: entry.stopped,
}


class WorklistView:
    def __init__(self, desk: Desk, openEntry: Callable[[Entry], object]) -> None:
        self.desk = desk
        self._shown: list[Entry] = []
        self._stamp: Hashable = None
        self._search = lineEdit("search", lambda text: self.refresh(), "Find a patient, a reader or a finding")
        self._filter = Choice("filter", lambda name: self.refresh())
        self._filter.offer((name, name) for name in _FILTERS)
        self._count = label(name="listed")
        self._count.wordWrap = False
        self._count.setMinimumWidth(110)
        self._tree = self._makeTree()
        self._tree.connect("itemActivated(QTreeWidgetItem*,int)", lambda *_: openEntry(self._current()))
        self.widget = column(row(self._search, self._filter.fitted(), self._count, wide=self._search), self._tree)
        self.widget.layout().setContentsMargins(6, 6, 6, 6)
        layouts.host(layouts.WORKLIST, self.widget)

    def _makeTree(self) -> Any:
        tree = qt.QTreeWidget()
        tree.objectName = "worklist"
        tree.rootIsDecorated = False
        tree.uniformRowHeights = tree.alternatingRowColors = True
        tree.setHeaderLabels([each.title for each in _COLUMNS])
        for position, each in enumerate(_COLUMNS):
            tree.setColumnWidth(position, each.letters * tree.fontMetrics().averageCharWidth())
        header = tree.header()
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, qt.Qt.AscendingOrder)
        header.connect("sectionClicked(int)", lambda position: self.refresh())
        return tree

    def _current(self) -> Entry:
        return self._shown[self._tree.currentIndex().row()]

    def refresh(self) -> None:
        worklist, header = self.desk.worklist, self._tree.header()
        if worklist is None:
            return
        position = header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == qt.Qt.DescendingOrder
        stamp = (
            worklist,
            worklist.revision,
            self._search.text,
            self._filter.value,
            position,
            descending,
            warningColour(),
        )
        if stamp == self._stamp:
            return
        self._stamp = stamp
        entries = list(filter(self._wanted, worklist.entries.values()))
        if position in range(len(_COLUMNS)):
            entries.sort(key=_COLUMNS[position].rank, reverse=descending)
        self._shown = self.desk.order = entries
        self._count.text = f"{len(entries)} of {len(worklist.entries)} visits"
        self._fill(f"{worklist.table.parent}{os.sep}")

    def _wanted(self, entry: Entry) -> bool:
        sought = self._search.text.strip().casefold()
        if sought and sought not in f"{entry.patient} {entry.reader} {_findingsText(entry)}".casefold():
            return False
        return bool(_FILTERS[self._filter.value](entry))

    def _fill(self, folder: str) -> None:
        """Files in the table's folder go by their paths from it."""
        state, scrolled = self.desk.state, self._tree.verticalScrollBar().value
        warning, last = qt.QBrush(qt.QColor(warningColour())), len(_COLUMNS) - 1
        self._tree.clear()
        for entry in self._shown:
            item = qt.QTreeWidgetItem(self._tree, [each.text(entry).replace(folder, "") for each in _COLUMNS])
            if entry.known.findings:
                item.setToolTip(last, qt.Qt.convertFromPlainText(_findingsText(entry)))
            if entry.errors:
                item.setForeground(last, warning)
        self._tree.verticalScrollBar().value = scrolled
        places = [(entry.patient, entry.visit) for entry in self._shown]
        if (state.patient, state.shownVisit) in places:
            self._tree.setCurrentItem(self._tree.topLevelItem(places.index((state.patient, state.shownVisit))))
