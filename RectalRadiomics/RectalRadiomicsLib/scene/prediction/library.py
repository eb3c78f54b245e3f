"""The models on offer: the user's own, kept as copies in one folder, and the stored ones."""

import logging
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import safe_name
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import load_model, save_model, shipped_models


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.shipped = shipped_models()
        self.own = self._read()

    def _read(self) -> list[Model]:
        found = []
        for path in sorted(self.folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
            try:
                found.append(load_model(path))
            except InputError as error:
                logging.info("RectalRadiomics passed over a model: %s", error)
        return found

    @property
    def models(self) -> list[Model]:
        """The newest of the user's own first."""
        return [*self.own, *self.shipped]

    def titleOf(self, model: Model) -> str:
        """The user's own models have much the same titles, so those begin with their names."""
        if model in self.shipped:
            return model.title
        return f"{model.name}: {model.title}"

    def _path(self, model: Model) -> Path:
        """By content, so that a model never replaces another of the same name."""
        return self.folder / f"{safe_name(f'{model.name} {model.model_dump_json()}')}.json"

    def add(self, path: Path) -> Model:
        model = load_model(path)
        if model not in self.shipped:
            save_model(model, self._path(model))
            self.own = self._read()
        return model

    def remove(self, model: Model) -> None:
        self._path(model).unlink(missing_ok=True)
        self.own = self._read()
