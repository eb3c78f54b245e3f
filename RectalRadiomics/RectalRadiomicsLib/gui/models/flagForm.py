"""A form made from a command's own flags, so that the module offers all that the shell does."""

import argparse
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import qt

from RectalRadiomicsLib.gui.dialogs import askFile
from RectalRadiomicsLib.gui.widgets import Form, Widget, button, editableChoice, lineEdit, row, tip

_TITLES = {
    "event": "Event value",
    "time": "Follow-up",
    "time-unit": "Follow-up unit",
    "id": "Patient column",
    "id-pattern": "ID pattern",
    "features": "Features used",
    "horizon": "Horizon (years)",
}
"""Where a flag's name alone says too little."""


def shippedRecipes() -> list[str]:
    """By their files, since the module that loads them needs the training libraries."""
    folder = files("rectal_radiomics.training.fitting") / "recipes"
    return sorted(Path(file.name).stem for file in folder.iterdir() if file.name.endswith(".yaml"))


def flagsOf(command: str) -> dict[str, argparse.Action]:
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"rectal_radiomics.cli.commands.{command}").add_arguments(parser)
    return {flag.option_strings[-1].removeprefix("--"): flag for flag in parser._actions if flag.option_strings}


class FlagForm:
    """One form for several commands, which shows the rows of one at a time."""

    def __init__(self, commands: Sequence[str], leftOut: Collection[str], changed: Callable[[], object]) -> None:
        self._changed = changed
        self._form = Form()
        self.widget = self._form.widget
        self._offered = {command: flagsOf(command) for command in commands}
        self._flags: dict[str, argparse.Action] = {}
        for flags in self._offered.values():
            self._flags |= {name: flag for name, flag in flags.items() if name not in leftOut}
        self.fields: dict[str, Widget] = {}
        self._rows: dict[str, Widget] = {}
        for name, flag in self._flags.items():
            self._addRow(name, flag)

    def _addRow(self, name: str, flag: argparse.Action) -> None:
        field = self.fields[name] = _field(name, flag)
        field.objectName = f"flag.{name}"
        tip(field, f"--{name}: {flag.help}")
        signals = {"QCheckBox": "toggled(bool)", "QComboBox": "currentTextChanged(QString)"}
        field.connect(signals.get(field.className(), "textChanged(QString)"), lambda value: self._changed())
        self._rows[name] = field
        if flag.metavar in ("FILE", "TABLE"):
            browse = button("…", lambda: self._browse(name), f"flag.{name}.browse")
            browse.setFixedWidth(30)
            self._rows[name] = row(field, browse, wide=field)
        self._form.add(_title(name), self._rows[name])

    def _browse(self, name: str) -> None:
        path = askFile(str(self._flags[name].help), "All files (*)")
        if path is None:
            return
        field = self.fields[name]
        several = isinstance(self._flags[name].default, list) and field.text
        field.text = f"{field.text}; {path}" if several else str(path)

    def showFor(self, command: str) -> None:
        for name, widget in self._rows.items():
            self._form.showRow(widget, name in self._offered[command])

    def offerColumns(self, columns: Sequence[str]) -> None:
        for name, flag in self._flags.items():
            if flag.metavar == "COLUMN":
                field, text = self.fields[name], self.text(name)
                field.clear()
                field.addItems(["", *columns])
                field.setEditText(text)

    def text(self, name: str) -> str:
        field = self.fields[name]
        if field.inherits("QComboBox"):
            return field.currentText.strip()
        return field.text.strip()

    def arguments(self, command: str) -> list[str]:
        arguments = []
        for name, flag in self._flags.items():
            if name not in self._offered[command]:
                continue
            if flag.nargs == 0:
                if self.fields[name].checked:
                    arguments.append(f"--{name}")
            elif isinstance(flag.default, list):  # It may be given several times.
                arguments += [f"--{name}={part.strip()}" for part in self.text(name).split(";") if part.strip()]
            elif self.text(name):
                arguments.append(f"--{name}={self.text(name)}")
        return arguments

    def inWords(self, command: str) -> list[str]:
        """What is set, as the form's titles say it."""
        flags = [argument.removeprefix("--").partition("=") for argument in self.arguments(command)]
        return [f"{_title(name)}: {value}".removesuffix(": ") for name, _, value in flags]


def _title(name: str) -> str:
    return _TITLES.get(name, name.replace("-", " ").capitalize())


def _field(name: str, flag: argparse.Action) -> Widget:
    if flag.nargs == 0:
        return qt.QCheckBox()
    if name == "recipe":
        return editableChoice(["", *shippedRecipes()], "as the features' protocol")
    if flag.choices:
        box = editableChoice(["", *map(str, flag.choices)])
        box.editable = False
        return box
    if flag.metavar == "COLUMN":
        return editableChoice([""])
    return lineEdit(name, placeholder=str(flag.help))
