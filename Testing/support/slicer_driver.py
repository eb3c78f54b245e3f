"""Runs inside Slicer: works the module's real widgets as a user would."""

import subprocess
import time
import traceback
from pathlib import Path

import ctk
import numpy as np
import qt
import slicer

MODULE = "RectalRadiomics"


def module():
    return slicer.util.getModuleWidget(MODULE)


def state():
    return module().logic.state


def pause(seconds=0.25):
    """Let the application run; the module notices the scene within a tenth of a second."""
    loop = qt.QEventLoop()
    qt.QTimer.singleShot(round(seconds * 1000), loop.quit)
    loop.exec_()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        pause(0.01)


def runners():
    return module().steps.runners


def wait_for_jobs(seconds=120):
    wait_until(lambda: not any(runner.job for runner in runners()), seconds)


def find(name):
    """Reloading the module leaves its old widgets behind, hidden."""
    widgets = slicer.util.mainWindow().findChildren(qt.QWidget, name)
    assert widgets, f"there is no {name}"
    return next((widget for widget in widgets if widget.visible), widgets[0])


def usable(name):
    widget = find(name)
    if not widget.visible:
        pause(0.01)  # Qt shows a new widget from its event loop.
    assert widget.visible, f"{name} is hidden"
    assert widget.enabled, f"{name} is disabled"
    return widget


def text(name):
    """What a label shows; nothing while it is hidden."""
    label = find(name)
    document = qt.QTextDocument()
    (document.setHtml if label.textFormat == qt.Qt.RichText else document.setPlainText)(label.text)
    return document.toPlainText() if label.visible else ""


def click(name, wait=True):
    usable(name).click()
    if wait and module().steps:
        wait_for_jobs()
        pause(0.01)


def open_module():
    slicer.util.selectModule(MODULE)
    pause(0.05)


def tab(title):
    tabs = usable("steps")
    tabs.currentIndex = next(n for n in range(tabs.count) if title in tabs.tabText(n))
    pause(0.01)


def unfold(name):
    usable(name).collapsed = False


def choose(name, title):
    """Pick the entry with this title, or else the first that contains it, in a combo box or a node selector."""
    box = usable(name)
    box = box.findChild(qt.QComboBox) or box
    titles = [box.itemText(n) for n in range(box.count)]
    matches = [n for n, each in enumerate(titles) if each == title] or [n for n, t in enumerate(titles) if title in t]
    assert matches, f"{name} offers {titles}, not {title}"
    box.setCurrentIndex(matches[0])
    box.activated(matches[0])


def shown(name):
    pause(0.01)
    widget = slicer.util.mainWindow().findChild(qt.QWidget, name)
    return bool(widget and widget.visible)


def choose_model(model, name="model"):
    choose(name, next(each.title for each in module().logic.library.models if each.name == model))


def tick(name, *titles):
    for title in titles:
        usable(name).findItems(title, qt.Qt.MatchExactly)[0].setCheckState(qt.Qt.Checked)


def press_key(widget, key, letter=""):
    slicer.app.sendEvent(widget, qt.QKeyEvent(qt.QEvent.KeyPress, key, qt.Qt.NoModifier, letter))


def type_in(name, typed):
    edit = usable(name)
    edit.selectAll()
    press_key(edit, qt.Qt.Key_Backspace)
    for letter in typed:
        press_key(edit, 0, letter)


def answering(*answers):
    """Answer the next dialogs in turn: a path for a file dialog, a standard button for a message box.

    Returns a list that gathers the message boxes' texts.
    """
    waiting, asked = list(answers), []

    def answer():
        dialog = slicer.app.activeModalWidget()
        if dialog and dialog.inherits("QFileDialog"):
            dialog.findChild(qt.QLineEdit, "fileNameEdit").text = str(waiting.pop(0))
            qt.QTimer.singleShot(0, dialog.accept)
        elif dialog and dialog.inherits("QMessageBox"):
            asked.append(dialog.text)
            qt.QTimer.singleShot(0, dialog.button(waiting.pop(0)).click)
        if waiting:
            qt.QTimer.singleShot(200, answer)

    qt.QApplication.setAttribute(qt.Qt.AA_DontUseNativeDialogs)
    qt.QTimer.singleShot(50, answer)
    return asked


def use_tool(name):
    if not (button := slicer.util.findChild(find("editor"), name)).checked:
        button.click()


actions = []
"""Each key press and button click that was sent for real, apart from the marks."""


def send(*commands):
    """Real input, by way of the X server. The application runs meanwhile, as it would under a hand."""
    qt.QApplication.setAttribute(qt.Qt.AA_CompressHighFrequencyEvents, False)
    with subprocess.Popen(["xdotool", *map(str, commands)], env=slicer.util.startupEnvironment()) as tool:
        wait_until(lambda: tool.poll() is not None)
    assert tool.returncode == 0
    pause(0.02)


def middle_of(widget, point=None):
    on_screen = widget.mapToGlobal(point or widget.rect.center())
    return on_screen.x(), on_screen.y()


def key(name):
    actions.append(name)
    slicer.util.mainWindow().activateWindow()
    send("key", name)


def mouse_click(name):
    actions.append(name)
    send("mousemove", *middle_of(usable(name)), "click", 1)


def slice_node(view="Red"):
    return slicer.app.layoutManager().sliceWidget(view).mrmlSliceNode()


def on_screen(points, view="Red"):
    """Where points (RAS) are on the screen, and how many slices off the view's plane."""
    widget = slicer.app.layoutManager().sliceWidget(view).sliceView()
    to_view = np.linalg.inv(slicer.util.arrayFromVTKMatrix(slice_node(view).GetXYToRAS()))
    pixels = [(to_view @ [*point, 1])[:2] for point in points]
    return [middle_of(widget, qt.QPoint(round(x), widget.height - 1 - round(y))) for x, y in pixels]


def millimetres_off(point, view="Red"):
    return (np.linalg.inv(slicer.util.arrayFromVTKMatrix(slice_node(view).GetSliceToRAS())) @ [*point, 1])[2]


def scroll_to(point, view="Red"):
    """To the slice of a point. Only the last step is by the wheel, as drawing each slice in software is slow."""
    widget = slicer.app.layoutManager().sliceWidget(view)
    spacing = widget.sliceLogic().GetLowestVolumeSliceSpacing()[2]
    steps = round(millimetres_off(point, view) / spacing)
    if steps:
        slice_node(view).SetSliceOffset(slice_node(view).GetSliceOffset() + (steps - np.sign(steps)) * spacing)
        send("mousemove", *middle_of(widget.sliceView()), "click", 4 if steps > 0 else 5)
        wait_until(lambda: abs(millimetres_off(point, view)) < 0.5, 10)


def stroke(points, view="Red"):
    """Scroll to a slice, and drag the mouse through points (RAS) of it with the tool in hand."""
    scroll_to(points[0], view)
    first, *others = on_screen(points, view)
    commands = ["mousemove", *first, "mousedown", 1]
    for pixel in others:
        commands += ["mousemove", *pixel]
    commands += ["mouseup", 1]
    effect = find("editor").activeEffect()
    if view == "Red" and effect and effect.name == "Draw":  # The right button closes and fills the outline.
        commands += ["mousedown", 3, "mouseup", 3]
    send(*commands)


def mark(region, mask, corners=12):
    """As the module advises: three outlines, or for the rectum three clicks."""
    last = len(mask.array) - 1
    for index in (0, last // 2, last):
        centre = mask.grid.to_patient([index, *np.argwhere(mask.array[index]).mean(axis=0)]) * [-1, -1, 1]
        stroke([centre] if region == "rectum" else outline(mask, index, corners))


def settle():
    """Until the module has seen the last stroke, and has completed what it then wants to."""
    pause(0.12)
    wait_for_jobs()


def outline(mask, index, corners=24):
    """A rough polygon (RAS) around one slice of a mask, as a hand would draw it."""
    voxels = np.argwhere(mask.array[index])
    offsets = voxels - voxels.mean(axis=0)
    sectors = ((np.arctan2(*offsets.T) + np.pi) / (2 * np.pi) * corners).astype(int) % corners
    reach = np.linalg.norm(offsets, axis=1)
    rim = [voxels[sectors == n][reach[sectors == n].argmax()] for n in np.unique(sectors)]
    return (mask.grid.to_patient([[index, *point] for point in rim]) * [-1, -1, 1]).tolist()


def ended(pid):
    stat = Path(f"/proc/{pid}/stat")
    return not stat.exists() or stat.read_text().rpartition(")")[2].split()[0] == "Z"


def close_scene():
    slicer.mrmlScene.Clear()
    pause()


def set_theme(style):
    """Through the settings dialog, which also changes the palette."""
    box = slicer.util.findChild(slicer.app.settingsDialog(), "StyleComboBox")
    box.setCurrentIndex(box.findText(style))
    pause()


def fill_screen():
    """There is no window manager to do it, or to give the window the keyboard."""
    slicer.util.mainWindow().activateWindow()
    find("DataProbeCollapsibleWidget").collapsed = True
    slicer.util.mainWindow().setGeometry(slicer.app.desktop().screenGeometry())
    pause()


def screenshot(path):
    if slicer.util.mainWindow() is None:
        return
    pause(0.5)
    slicer.util.forceRenderAllViews()
    pause(0.1)
    assert ctk.ctkWidgetsUtils.grabWidget(slicer.util.mainWindow()).save(str(path))


def run_and_exit(work):
    """Call ``work`` once the application is up. Slicer would otherwise stay open, even after an exception."""

    def run():
        status = 1
        try:
            work()
            status = 0
        except BaseException:
            traceback.print_exc()
        finally:
            slicer.mrmlScene.Clear()  # Or Slicer would ask whether to save.
            slicer.util.exit(status)

    qt.QTimer.singleShot(0, run)
    close_stray_windows()


def close_stray_windows():
    """A menu or a question that nothing answers would hold a failed check for ever."""
    seen = []

    def look():
        window = slicer.app.activePopupWidget() or slicer.app.activeModalWidget()
        waiting = window and (
            window.inherits("QMenu") or window.inherits("QMessageBox") or window.inherits("QFileDialog")
        )
        if waiting and window in seen:
            window.close()
        seen[:] = [window]
        qt.QTimer.singleShot(10_000, look)

    look()
