"""Fixtures for what a machine may lack: the public test data and pyradiomics."""

import importlib
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test data (../shared/data) is absent")
    return folder


@pytest.fixture(scope="session")
def pyradiomics():
    if os.environ.get("REQUIRE_PYRADIOMICS"):
        return importlib.import_module("radiomics")
    return pytest.importorskip("radiomics", reason="pyradiomics is not installed")


@pytest.fixture
def in_one_process(monkeypatch):
    """Runs a verb's jobs here, which spares each call the second that workers take to start."""
    from rectal_radiomics import parallel

    def one_by_one(work, inputs, jobs):
        for index, job in enumerate(inputs):
            yield index, parallel._attempt(work, job)

    monkeypatch.setattr(parallel, "_on_cores", one_by_one)
