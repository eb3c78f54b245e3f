"""The child process, and the folders that hold copies of patient images."""

import os
import signal
import subprocess
import sys
import tempfile
import time

import pytest

from rectal_radiomics import InputError
from RectalRadiomicsLib import MODULE_FOLDER
from RectalRadiomicsLib.scene.work.jobs import Job, command
from RectalRadiomicsLib.scene.work.scratch import Scratch, removeAbandoned


@pytest.fixture
def running(tmp_path):
    job = Job(command("phantom", "--patients", 500, "--out", tmp_path, "--jobs", 1))
    while not job.poll() and not job.worker.pid:
        time.sleep(0.01)
    yield job
    job.close()


def test_closing_a_job_ends_its_process_and_removes_its_folder(running):
    running.close()
    assert not running.worker.alive
    assert not running.folder.exists()


def test_a_crash_is_one_sentence(running):
    os.kill(running.worker.pid, signal.SIGTERM)
    with pytest.raises(InputError, match="stopped unexpectedly"):
        running.wait()
    assert not running.folder.exists()


def test_a_refusal_arrives_typed_and_the_worker_serves_the_next_command():
    def task(folder):
        with pytest.raises(InputError, match="no table"):
            yield ["check", folder / "nothing.csv"]
        first = job.worker.pid
        done = yield ["models"]
        return first == job.worker.pid, "clinical-pcr" in done.summary

    job = Job(task)
    assert job.wait() == (True, True)


def test_the_extension_s_own_core_wins_over_an_installed_one(tmp_path, monkeypatch):
    (tmp_path / "rectal_radiomics").mkdir()
    (tmp_path / "rectal_radiomics/__init__.py").write_text("raise SystemExit('the installed one')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "clinical-pcr" in Job(command("models")).wait().summary


def test_the_next_start_removes_what_a_crash_left_and_nothing_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    crash = "import os; from RectalRadiomicsLib.scene.work.scratch import Scratch; held = Scratch(); os._exit(0)"
    subprocess.run(
        [sys.executable, "-c", crash], cwd=MODULE_FOLDER, env=os.environ | {"TMPDIR": str(tmp_path)}, check=True
    )
    in_use = Scratch()
    assert len(list(tmp_path.iterdir())) == 2
    removeAbandoned()
    assert list(tmp_path.iterdir()) == [in_use.path]
