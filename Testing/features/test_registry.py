"""A feature class that is added in one file."""

import sys
from pathlib import Path

import numpy as np
import pytest

from rectal_radiomics import InputError, extract_image
from rectal_radiomics.features import classes, registry
from rectal_radiomics.features.protocol import Extraction, load_protocol
from support.textured import axial, lump, textured

NEW_FILE = """
from rectal_radiomics.features.registry import FeatureClass, register

register(FeatureClass("bright", {"Share": lambda sample: (sample.values > sample.values.mean()).mean()}))
"""


@pytest.fixture
def add_class(tmp_path, monkeypatch):
    def add():
        monkeypatch.setattr(registry, "_REGISTERED", dict(registry.feature_classes()))
        (tmp_path / "bright.py").write_text(NEW_FILE)
        monkeypatch.setattr(classes, "__path__", [*classes.__path__, str(tmp_path)])
        registry._import_classes.cache_clear()

    yield add
    sys.modules.pop(f"{classes.__name__}.bright", None)


def test_a_new_file_gives_a_new_class(add_class):
    add_class()
    image, mask = axial(textured()).to_sitk(), axial(lump()).to_sitk()
    parameters = {"featureClass": {"bright": []}}
    values = textured()[lump()]
    assert extract_image(image, mask, parameters) == {"original_bright_Share": np.mean(values > values.mean())}
    with pytest.raises(InputError, match="pyradiomics lacks the feature class 'bright'"):
        extract_image(image, mask, parameters, engine="pyradiomics")


def test_all_classes_grow_with_a_new_fingerprint_and_what_was_stored_does_not(add_class, tmp_path):
    path = Path(tmp_path, "all.yaml")
    path.write_text("setting: {binWidth: 5}")
    before, standard = load_protocol(path).extraction, load_protocol("standard").extraction.fingerprint
    stored, fingerprint, names = before.model_dump_json(), before.fingerprint, before.feature_names("t2w")
    add_class()

    after = load_protocol(path).extraction
    assert after.feature_names("t2w") == [*names, "original_bright_Share"]
    assert after.fingerprint != fingerprint
    reopened = Extraction.model_validate_json(stored)
    assert (reopened.fingerprint, reopened.feature_names("t2w")) == (fingerprint, names)
    assert load_protocol("standard").extraction.fingerprint == standard


@pytest.mark.parametrize("name", ["glcm", "my_class"])
def test_a_name_that_is_taken_or_would_split_a_column_is_refused(name):
    registry.feature_classes()
    with pytest.raises(ValueError, match=name):
        registry.register(registry.FeatureClass(name, {}))
