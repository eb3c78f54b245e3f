import os
import subprocess
import sys
import time

import pytest

from rectal_radiomics import InputError, check
from rectal_radiomics.parallel import run_jobs
from rectal_radiomics.workers import Worker

FORKS = sorted({False, sys.platform == "linux"})


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("forks", FORKS)
def test_a_crash_or_an_error_costs_one_job(monkeypatch, forks):
    monkeypatch.setattr(Worker, "forks", forks)

    def work(number):
        if number == 1:
            os.abort()
        return 10 // (number - 3)

    results = dict(run_jobs(work, range(5), jobs=2))
    assert [results[index] for index in (0, 2, 4)] == [-4, -10, 10]
    assert "stopped abruptly" in str(results[1])
    assert "ZeroDivisionError" in str(results[3])


@pytest.mark.parametrize("forks", FORKS)
def test_workers_end_with_a_killed_parent(tmp_path, forks):
    psutil = pytest.importorskip("psutil")
    script = (
        "import os, pathlib, time\nfrom rectal_radiomics.parallel import run_jobs, Worker\n"
        f"Worker.forks = {forks}\n"
        "list(run_jobs(lambda _: (pathlib.Path(str(os.getpid())).touch(), time.sleep(100)), [1, 2], 2))"
    )
    parent = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.DEVNULL)
    while len(pids := [int(path.name) for path in tmp_path.iterdir()]) < 2 and parent.poll() is None:
        time.sleep(0.05)
    workers = [psutil.Process(pid) for pid in pids]
    parent.kill()
    parent.wait()
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert len(workers) == 2
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_zero_jobs_is_refused():
    with pytest.raises(InputError, match="1 or more"):
        list(run_jobs(abs, [1], jobs=0))


@pytest.mark.skipif(sys.platform != "linux", reason="the reader is replaced by way of a fork")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_lone_patient_whose_file_crashes_itk_spares_the_caller(tmp_path, monkeypatch):
    monkeypatch.setattr(Worker, "forks", True)
    monkeypatch.setattr("rectal_radiomics.imaging.formats.metaimage.read_voxels", lambda path: os.abort())
    (tmp_path / "image.mha").touch()
    (tmp_path / "cohort.csv").write_text("patient,t2w,tumour\nA,image.mha,image.mha\n")
    assert [finding.kind for finding in check(tmp_path / "cohort.csv").findings] == ["crashed"]
