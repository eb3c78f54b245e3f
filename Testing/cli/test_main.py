import inspect
import json
import subprocess
import sys

import pytest

import rectal_radiomics
from rectal_radiomics.cli.main import COMMANDS, main
from support.small_cohorts import write_cohort

COMMAND = [sys.executable, "-m", "rectal_radiomics"]


@pytest.mark.parametrize("name", [name for name in rectal_radiomics.__all__ if name.islower()])
def test_every_parameter_of_a_verb_is_documented(name):
    verb = inspect.unwrap(getattr(rectal_radiomics, name))
    assert [each for each in inspect.signature(verb).parameters if f"{each}:" not in verb.__doc__] == []


def test_exit_status_is_0_when_done_and_1_when_some_patients_failed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for second_length, status in (("3", 0), ("", 1)):
        (tmp_path / "t.csv").write_text(f"patient,cT,cN,tumour_length\nA,3,1,7\nB,2,0,{second_length}")
        assert main(["predict", "t.csv", "--model", "clinical-pcr", "--out", "out"]) == status
    assert "Patient B: Tumour length is missing" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("extract nowhere.csv --out f.csv", "no table at nowhere.csv"),
        ("extract cohort.csv --out f.txt", ".csv or .xlsx"),
        ("extract cohort.csv --out f.csv --protocol standart", "standart"),
        ("extract cohort.csv --out cohort.csv/f.csv", "cohort.csv is a file"),
        ("extract cohort.csv", "--out"),
        ("extract cohort.csv --out f.csv --protocol large.yaml", "larger than the 256 kB"),
        ("predict cohort.csv --model nothing --out o", "clinical-pcr"),
        ("predict cohort.csv --model cohort.csv --out o", "not JSON"),
        ("demo --out .", "holds other files"),
        ("exract", "exract"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(tmp_path, monkeypatch, capsys, arguments, cause):
    write_cohort(tmp_path, "A")
    (tmp_path / "large.yaml").write_text("#" * 300_000)
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_every_command_is_a_function():
    for command in COMMANDS:
        assert callable(getattr(rectal_radiomics, command.replace("import", "import_dicom").replace("-", "_")))
    assert "clinical-pcr" in [model.name for model in rectal_radiomics.models().models]


def test_a_prediction_imports_no_training_library(tmp_path):
    write_cohort(tmp_path, "A")
    script = "import sys, rectal_radiomics as r; r.predict('cohort.csv', 'clinical-pcr', 'o'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert not {"sklearn", "pandas", "statsmodels", "matplotlib", "pydicom"} & set(loaded)


def test_a_worker_on_standby_runs_each_command_that_it_is_sent():
    with subprocess.Popen([*COMMAND, "--worker", "--standby"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(b'["nonsense"]\n["models"]\n')
        child.stdin.flush()
        assert [json.loads(child.stdout.readline())["event"] for _ in range(3)] == ["started", "refused", "done"]
        assert child.poll() is None


def test_closing_a_workers_input_stops_it(tmp_path):
    command = [*COMMAND, "--worker", "phantom", "--patients", "500", "--out", tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        next(line for line in child.stdout if json.loads(line).get("done"))
        child.stdin.close()
        assert child.wait(30) == 130
    assert not (tmp_path / "cohort.csv").exists()


def test_a_verb_and_the_subpackage_of_its_name_both_work():
    import rectal_radiomics.models.store as store

    assert rectal_radiomics.models.store is store
    assert list(inspect.signature(rectal_radiomics.phantom).parameters)[:2] == ["patients", "out"]
