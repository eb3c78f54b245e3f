"""The core's SVG nomogram, drawn afresh for each size so that it is always sharp."""

from pathlib import Path
from typing import Any

import qt

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import write_text
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.reports.nomogram import nomogram_svg
from RectalRadiomicsLib.gui.widgets import isDark

_NARROWEST, _LARGEST_ZOOM, _SMALLEST_ZOOM = 560, 1.6, 0.8


def _read(svg: str, zoom: float | None = None) -> Any:
    """The picture at a zoom, or without one only its size."""
    buffer = qt.QBuffer()
    buffer.setData(qt.QByteArray(svg.encode()))
    reader = qt.QImageReader(buffer, qt.QByteArray(b"svg"))
    size = reader.size()
    if zoom is None:
        return size
    reader.setScaledSize(qt.QSize(round(size.width() * zoom), round(size.height() * zoom)))
    return reader.read()


def saveNomogram(model: Model, prediction: Prediction, path: Path) -> Path:
    svg = nomogram_svg(model, prediction)
    if path.suffix.lower() != ".png":
        if path.suffix.lower() != ".svg":
            path = path.with_name(f"{path.name}.svg")
        write_text(path, svg)
    elif not _read(svg, 3).save(str(path)):
        raise InputError(f"{path} cannot be written; check the folder's permissions and the free space.")
    return path


class NomogramView(qt.QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.objectName = "nomogram"
        self.setSizePolicy(qt.QSizePolicy.Expanding, qt.QSizePolicy.Expanding)
        self.drawn: tuple[Model, Prediction | None] | None = None
        self._picture: Any = None
        self._key: object = None

    def showModel(self, model: Model, prediction: Prediction | None) -> None:
        if self.drawn != (model, prediction):
            self.drawn = model, prediction
            self.setMinimumHeight(round(self._height() * _SMALLEST_ZOOM))
            self.update()

    def clear(self) -> None:
        self.drawn = None
        self.setMinimumHeight(0)
        self.update()

    def _height(self) -> int:
        assert self.drawn
        return _read(nomogram_svg(*self.drawn, width=_NARROWEST)).height()

    def paintEvent(self, event: Any) -> None:
        if self.drawn is None:
            return
        ratio = self.devicePixelRatioF()
        key = self.drawn, self.width, self.height, ratio, isDark()
        if key != self._key:
            zoom = min(self.width / _NARROWEST, self.height / self._height(), _LARGEST_ZOOM)
            svg = nomogram_svg(*self.drawn, dark=isDark(), width=int(self.width / zoom))
            self._key, self._picture = key, _read(svg, zoom * ratio)
            self._picture.setDevicePixelRatio(ratio)
        painter = qt.QPainter(self)
        painter.drawImage(0, 0, self._picture)
        painter.end()
