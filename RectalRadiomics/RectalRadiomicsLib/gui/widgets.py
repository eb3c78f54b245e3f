"""Small builders that the panels share."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ctk
import qt
import slicer

Widget = Any


def isDark() -> bool:
    return slicer.app.palette().color(qt.QPalette.Window).lightness() < 128


def warningColour() -> str:
    if isDark():
        return "#ffc247"
    return "#9a5b00"


def setting(key: str) -> str:
    """One that stays with this user from one start of Slicer to the next."""
    return slicer.app.userSettings().value(f"RectalRadiomics/{key}") or ""


def store(key: str, text: str) -> None:
    slicer.app.userSettings().setValue(f"RectalRadiomics/{key}", text)


def label(text: str = "", name: str = "") -> Widget:
    """Plain text, so that a patient's ID is never taken for markup."""
    widget = qt.QLabel()
    widget.objectName, widget.textFormat, widget.wordWrap, widget.text = name, qt.Qt.PlainText, True, text
    widget.textInteractionFlags = qt.Qt.TextSelectableByMouse
    widget.setMinimumWidth(1)  # A long path must not widen the module panel.
    return widget


def bold(widget: Widget) -> Widget:
    font = qt.QFont()
    font.setBold(True)
    widget.setFont(font)
    return widget


def tip(widget: Widget, text: str) -> Widget:
    widget.toolTip = text and f"<p>{escape(text)}</p>"
    return widget


def button(text: str, action: Callable[[], object], name: str, hint: str = "", *, primary: bool = False) -> Widget:
    widget = qt.QPushButton(text)
    widget.objectName = name
    widget.connect("clicked()", lambda: action())
    if primary:
        bold(widget).setMinimumHeight(32)
    return tip(widget, hint)


def shorten(widget: Widget, text: str) -> None:
    """Put a file's name on a button."""
    widget.text = widget.fontMetrics().elidedText(text, qt.Qt.ElideMiddle, 220).replace("&", "&&")


def checkBox(text: str, action: Callable[[bool], object], name: str, hint: str = "") -> Widget:
    widget = qt.QCheckBox(text)
    widget.objectName = name
    widget.connect("clicked(bool)", lambda checked: action(checked))
    return tip(widget, hint)


def lineEdit(name: str, action: Callable[[str], object] | None = None, placeholder: str = "") -> Widget:
    widget = qt.QLineEdit()
    widget.objectName, widget.placeholderText = name, placeholder
    if action:
        widget.connect("textEdited(QString)", lambda text: action(text))
    return widget


def setText(edit: Widget, text: str) -> None:
    if edit.text != text:  # Setting it moves the cursor.
        edit.text = text


class Choice:
    """A combo box of Python values. Only the user's own choices reach ``action``."""

    def __init__(self, name: str, action: Callable[[Any], object] | None = None, hint: str = "") -> None:
        self.widget = tip(qt.QComboBox(), hint)
        self.widget.objectName = name
        self.widget.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
        self.widget.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Fixed)
        self._items: list[tuple[str, Any]] = []
        if action:
            self.widget.connect("activated(int)", lambda index: action(self._items[index][1]))

    def fitted(self) -> Widget:
        """As wide as its titles, for a place beside a widget that takes the rest."""
        self.widget.sizeAdjustPolicy = qt.QComboBox.AdjustToContents
        self.widget.setSizePolicy(qt.QSizePolicy.Fixed, qt.QSizePolicy.Fixed)
        return self.widget

    @property
    def value(self) -> Any:
        if self.widget.currentIndex < 0:
            return None
        return self._items[self.widget.currentIndex][1]

    def offer(self, items: Iterable[tuple[str, Any]], current: Any = None) -> None:
        """Show these titles with their values, at ``current`` or else at the first."""
        items = list(items)
        if items != self._items:
            self._items = items
            self.widget.clear()
            self.widget.addItems([title for title, _ in items])
        values = [value for _, value in items]
        self.widget.currentIndex = values.index(current) if current in values else 0


def editableChoice(items: Sequence[str], placeholder: str = "") -> Widget:
    """A combo box that also takes what the user types."""
    box = qt.QComboBox()
    box.editable = True
    box.insertPolicy = qt.QComboBox.NoInsert
    box.sizeAdjustPolicy = qt.QComboBox.AdjustToMinimumContentsLengthWithIcon
    box.lineEdit().placeholderText = placeholder
    box.addItems(list(items))
    return box


def shortcut(key: str, action: Callable[[], object]) -> Widget:
    """A key for the whole window. It is off until it is enabled, and holding it down does not repeat it."""
    keys = qt.QShortcut(slicer.util.mainWindow())
    keys.setKey(qt.QKeySequence(key.upper()))
    keys.enabled = keys.autoRepeat = False
    keys.connect("activated()", lambda: action())
    return keys


class NodeChoice:
    """A node selector that never selects by itself."""

    def __init__(self, name: str, classes: Sequence[str], action: Callable[[Any], object], none: str = "None") -> None:
        box = self.widget = slicer.qMRMLNodeComboBox()
        box.objectName, box.nodeTypes, box.showChildNodeTypes = name, list(classes), False
        box.noneEnabled, box.noneDisplay = True, none
        box.addEnabled = box.removeEnabled = box.selectNodeUponCreation = False
        box.setMRMLScene(slicer.mrmlScene)
        # Not currentNodeChanged, which also fires when removing a node moves the selection to its neighbour.
        box.findChild(qt.QComboBox).connect("activated(int)", lambda index: action(box.currentNode()))

    def show(self, node: Any) -> None:
        self.widget.setCurrentNode(node)


class Message:
    """A few lines of text that take no room while there is nothing to say."""

    def __init__(self, name: str) -> None:
        self.widget = label(name=name)
        self.widget.hide()

    def tell(self, text: str = "", colour: str = "") -> None:
        self.widget.text, self.widget.visible = text, bool(text)
        self.widget.styleSheet = colour and f"QLabel {{ color: {colour} }}"

    def warn(self, text: str) -> None:
        self.tell(text, warningColour())


def _box(layoutClass: Any, widgets: Iterable[Widget]) -> Widget:
    box = qt.QWidget()
    layout = layoutClass(box)
    layout.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        layout.addWidget(widget)
    return box


def row(*widgets: Widget, wide: Widget | None = None) -> Widget:
    box = _box(qt.QHBoxLayout, widgets)
    if wide is not None:
        box.layout().setStretchFactor(wide, 1)
    return box


def column(*widgets: Widget, stretch: bool = False) -> Widget:
    box = _box(qt.QVBoxLayout, widgets)
    if stretch:
        box.layout().addStretch(1)
    return box


class Rows:
    """Widgets one below another, which are replaced together."""

    def __init__(self) -> None:
        self.widget = column()
        self.widget.hide()
        self._rows: list[Widget] = []

    def fill(self, rows: Iterable[Widget]) -> None:
        for old in self._rows:
            _discard(old)
        self._rows = list(rows)
        for new in self._rows:
            self.widget.layout().addWidget(new)
        self.widget.visible = bool(self._rows)


def _discard(widget: Widget) -> None:
    """Later, since it may be in the midst of being clicked; meanwhile nothing finds it by name."""
    for each in (widget, *widget.findChildren(qt.QWidget)):
        each.objectName = ""
    widget.hide()
    widget.deleteLater()


class Form:
    """Titled rows. Unlike QFormLayout's, a hidden one leaves no gap."""

    def __init__(self, *rows: tuple[str, Widget]) -> None:
        self.widget = _box(qt.QGridLayout, ())
        self.widget.layout().setColumnStretch(1, 1)
        self._titles: dict[Widget, Widget] = {}
        for title, field in rows:
            self.add(title, field)

    def add(self, title: str, field: Widget) -> None:
        caption = self._titles[field] = qt.QLabel()
        caption.textFormat, caption.text = qt.Qt.PlainText, title
        for position, widget in enumerate((caption, field)):
            self.widget.layout().addWidget(widget, len(self._titles), position)

    def showRow(self, field: Widget, visible: bool, title: str | None = None) -> None:
        field.visible = self._titles[field].visible = visible
        if title is not None:
            self._titles[field].text = title

    def clear(self) -> None:
        for widget in (*self._titles, *self._titles.values()):
            _discard(widget)
        self._titles = {}


def folded(title: str, name: str, *widgets: Widget) -> Widget:
    box = ctk.ctkCollapsibleGroupBox()
    box.objectName, box.title = name, title
    qt.QVBoxLayout(box).addWidget(column(*widgets))
    box.flat = True
    box.collapsedHeight = 0
    box.collapsed = True
    return box
