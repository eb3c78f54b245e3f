"""Asking for a file or a folder."""

from pathlib import Path

import qt
import slicer


def askFile(title: str, kinds: str) -> Path | None:
    return _path(qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), title, "", kinds))


def askNewFile(title: str, suggestion: str, kinds: str) -> Path | None:
    return _path(qt.QFileDialog.getSaveFileName(slicer.util.mainWindow(), title, suggestion, kinds))


def askFolder(title: str) -> Path | None:
    return _path(qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), title))


def _path(text: str) -> Path | None:
    return Path(text) if text else None
