"""Runs inside Slicer: works the module's real widgets as a user would."""

import time
import traceback

import ctk
import numpy as np
import qt
import slicer

MODULE = "RectalRadiomics"


def module():
    return slicer.util.getModuleWidget(MODULE)


def state():
    return module().steps.state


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
    steps = module().steps
    return [steps.runner, *(panel.runner for panel in steps.panels.values())]


def wait_for_jobs(seconds=120):
    wait_until(lambda: not any(runner.job for runner in runners()), seconds)


def find(name):
    return slicer.util.findChild(slicer.util.mainWindow(), name)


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


def open_module():
    slicer.util.selectModule(MODULE)
    pause(0.05)


def tab(title):
    tabs = usable("steps")
    tabs.currentIndex = next(n for n in range(tabs.count) if title in tabs.tabText(n))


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


def choose_model(model, name="model"):
    choose(name, next(each.title for each in module().steps.session.library.models if each.name == model))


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


def stroke(points):
    """Drag the mouse through points (RAS) of one slice of the red view, with the tool in hand."""
    widget = slicer.app.layoutManager().sliceWidget("Red")
    widget.mrmlSliceNode().JumpSliceByOffsetting(*points[0])
    pause(0.02)
    to_view = np.linalg.inv(slicer.util.arrayFromVTKMatrix(widget.mrmlSliceNode().GetXYToRAS()))
    mouse = widget.sliceView().interactor()
    for number, point in enumerate(points):
        mouse.SetEventPosition(*(round(value) for value in (to_view @ [*point, 1])[:2]))
        mouse.MouseMoveEvent()
        if number == 0:
            mouse.LeftButtonPressEvent()
    mouse.LeftButtonReleaseEvent()
    if find("editor").activeEffect().name == "Draw":  # The right button closes and fills the outline.
        mouse.RightButtonPressEvent()
        mouse.RightButtonReleaseEvent()


def outline(mask, index, corners=24):
    """A rough polygon (RAS) around one slice of a mask, as a hand would draw it."""
    voxels = np.argwhere(mask.array[index])
    offsets = voxels - voxels.mean(axis=0)
    sectors = ((np.arctan2(*offsets.T) + np.pi) / (2 * np.pi) * corners).astype(int) % corners
    reach = np.linalg.norm(offsets, axis=1)
    rim = [voxels[sectors == n][reach[sectors == n].argmax()] for n in np.unique(sectors)]
    return (mask.grid.to_patient([[index, *point] for point in rim]) * [-1, -1, 1]).tolist()


def close_scene():
    slicer.mrmlScene.Clear()
    pause()


def set_theme(style):
    """Through the settings dialog, which also changes the palette."""
    box = slicer.util.findChild(slicer.app.settingsDialog(), "StyleComboBox")
    box.setCurrentIndex(box.findText(style))
    pause()


def fill_screen():
    slicer.util.mainWindow().setGeometry(slicer.app.desktop().screenGeometry())
    pause()


def screenshot(path):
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
