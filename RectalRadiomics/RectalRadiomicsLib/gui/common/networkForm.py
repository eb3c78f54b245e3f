"""The nnU-Net model that drafts contours. It is the same in each panel, and is remembered."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import slicer

from RectalRadiomicsLib.gui.common.runner import Runner
from RectalRadiomicsLib.gui.dialogs import askFolder
from RectalRadiomicsLib.gui.widgets import Form, button, column, lineEdit, setText, setting, shorten, store
from RectalRadiomicsLib.scene.assistance.drafting import Network

_TRUST = (
    "A network's weights are a program: loading them can run any code on this computer.\n\n"
    "Do you trust the people who made this one?"
)


def _chosenNetwork() -> Network:
    return Network(Path(setting("Network")), setting("NetworkChannels"), setting("NetworkLabels"))


class NetworkForm:
    def __init__(self, runner: Runner, name: str, title: str, draft: Callable[[Network], object]) -> None:
        self._runner = runner
        self._folder = button("", runner.guarded(self._choose), f"{name}Network", "An nnU-Net v2 model folder.")
        self._texts = {
            "NetworkChannels": lineEdit(f"{name}Channels", partial(store, "NetworkChannels"), "if unclear: t2w,adc"),
            "NetworkLabels": lineEdit(f"{name}Labels", partial(store, "NetworkLabels"), "if unclear: lesion=tumour"),
        }
        self._draft = button(title, runner.guarded(lambda: draft(_chosenNetwork())), f"{name}Draft")
        fields = zip(("Network", "Channels", "Labels"), (self._folder, *self._texts.values()), strict=True)
        self.widget = column(Form(*fields).widget, self._draft)

    def _choose(self) -> None:
        folder = askFolder("Choose an nnU-Net v2 model folder")
        if folder and slicer.util.confirmYesNoDisplay(_TRUST, "Rectal Radiomics"):
            store("Network", str(folder))
            for key in self._texts:
                store(key, "")

    def refresh(self) -> None:
        shorten(self._folder, Path(setting("Network")).name or "Choose a folder…")
        for key, edit in self._texts.items():
            setText(edit, setting(key))
        self._draft.enabled = bool(setting("Network")) and not self._runner.job
