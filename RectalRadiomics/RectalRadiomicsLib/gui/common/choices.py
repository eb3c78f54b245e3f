"""The choices that several panels offer: a model, a protocol and an engine."""

import importlib.util
import sys
from collections import Counter
from pathlib import Path

import slicer

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import load_protocol, shipped_protocols
from rectal_radiomics.models.model import Model
from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.dialogs import askFile
from RectalRadiomicsLib.gui.widgets import Choice, Form, tip
from RectalRadiomicsLib.scene.prediction.library import Library

TABLES = "Tables (*.csv *.xlsx *.tsv *.sav *.dta)"

_EXTENSION = "SlicerRadiomics"
_FILE = object()
_ENGINES = (("Built-in", "builtin"), ("pyradiomics", "pyradiomics"))


def modelTitles(library: Library, extra: Model | None = None) -> list[tuple[str, Model]]:
    """``extra`` is one that a scene has brought along."""
    models = library.models
    if extra and extra not in models:
        models.insert(0, extra)
    items, seen = [], Counter[str]()
    for model in models:
        title = library.titleOf(model)
        if model.status != "ready" and model.status not in title.lower():
            title += f" ({model.status})"
        seen[title] += 1
        if seen[title] > 1:
            title = f"[{seen[title]}] {title}"
        items.append((title, model))
    return items


class ExtractionForm:
    """The protocol and the engine, which are the same for one patient and for a cohort."""

    def __init__(self, runner: Runner, name: str) -> None:
        self.state, self._shipped = runner.session.logic.state, shipped_protocols()
        self._protocol = Choice(f"{name}Protocol", runner.guarded(self._chooseProtocol))
        hint = "Both give the same values. The built-in engine is faster, and needs nothing installed."
        self._engine = Choice(f"{name}Engine", runner.guarded(self._chooseEngine), hint)
        self.widget = Form(("Protocol", self._protocol.widget), ("Engine", self._engine.widget)).widget
        self._described = ""

    def _chooseProtocol(self, protocol: object) -> None:
        if protocol is _FILE:
            protocol = askFile("Open a protocol, a pyradiomics parameter file or a model", "(*.yaml *.yml *.json)")
        if protocol:
            self.state.protocol = str(protocol)

    def _chooseEngine(self, engine: str) -> None:
        if engine == "pyradiomics":
            _requirePyradiomics()
        self.state.engine = engine

    def refresh(self) -> None:
        protocol = self.state.protocol
        offered: list[tuple[str, object]] = [(name, name) for name in self._shipped]
        if protocol not in self._shipped:
            offered.append((Path(protocol).name, protocol))
        self._protocol.offer([*offered, ("From a file…", _FILE)], protocol)
        if protocol != self._described:
            self._described = protocol
            tip(self._protocol.widget, load_protocol(protocol).title if protocol in self._shipped else protocol)
        self._engine.offer(_ENGINES, self.state.engine)


def _requirePyradiomics() -> None:
    """Offer the extension that supplies it. It is usable only after a restart, so this then still refuses."""
    if importlib.util.find_spec("radiomics"):
        return
    if sys.platform == "darwin":
        raise InputError(f"{_EXTENSION} has no macOS build", "the built-in engine gives the same features.")
    question = f"The pyradiomics engine comes with the {_EXTENSION} extension. Download and install it now?"
    if not slicer.util.confirmYesNoDisplay(question, "Rectal Radiomics"):
        raise InputError("pyradiomics is not installed, so the built-in engine stays chosen.")
    if slicer.app.extensionsManagerModel().installExtensionFromServer(_EXTENSION, False):
        raise InputError(f"{_EXTENSION} is installed", "save your work and restart Slicer to use it.")
    raise InputError(f"{_EXTENSION} could not be installed", "try the Extensions Manager, or the built-in engine.")
