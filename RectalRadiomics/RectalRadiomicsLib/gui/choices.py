"""The choices that several panels offer: a model, a protocol and an engine."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rectal_radiomics.features.protocol import load_protocol, shipped_protocols
from rectal_radiomics.models.model import Model
from RectalRadiomicsLib.gui.runner import Runner, requirePyradiomics
from RectalRadiomicsLib.gui.widgets import Choice, Form, askFile, tip

_FILE = object()
_ENGINES = (("Built-in", "builtin"), ("pyradiomics", "pyradiomics"))


def modelTitles(models: Iterable[Model]) -> list[tuple[str, Model]]:
    items, seen = [], Counter[str]()
    for model in models:
        title = model.title + (
            "" if model.status == "ready" or model.status in model.title.lower() else f" ({model.status})"
        )
        seen[title] += 1
        items.append((f"{title} [{model.name}, {seen[title]}]" if seen[title] > 1 else title, model))
    return items


class ExtractionForm:
    """The protocol and the engine, which are the same for one patient and for a cohort."""

    def __init__(self, runner: Runner, name: str) -> None:
        self.state, self._shipped = runner.session.state, shipped_protocols()
        self._protocol = Choice(f"{name}Protocol", runner.guarded(self._chooseProtocol))
        hint = "Both give the same values. The built-in engine is faster; pyradiomics has further filters."
        self._engine = Choice(f"{name}Engine", runner.guarded(self._chooseEngine), hint)
        self.widget = Form(("Protocol", self._protocol.widget), ("Engine", self._engine.widget)).widget
        self._described = ""

    @property
    def protocol(self) -> str:
        return self.state.get("protocol", "standard")

    @property
    def engine(self) -> str:
        return self.state.get("engine", "builtin")

    def _chooseProtocol(self, protocol: object) -> None:
        if protocol is _FILE:
            protocol = askFile("Open a protocol, a pyradiomics parameter file or a model", "(*.yaml *.yml *.json)")
        if protocol:
            self.state.set("protocol", str(protocol))

    def _chooseEngine(self, engine: str) -> None:
        if engine == "pyradiomics":
            requirePyradiomics()
        self.state.set("engine", engine)

    def refresh(self) -> None:
        protocol = self.protocol
        own = [] if protocol in self._shipped else [(Path(protocol).name, protocol)]
        self._protocol.offer([*((name, name) for name in self._shipped), *own, ("From a file…", _FILE)], protocol)
        if protocol != self._described:
            self._described = protocol
            tip(self._protocol.widget, protocol if own else load_protocol(protocol).title)
        self._engine.offer(_ENGINES, self.engine)
