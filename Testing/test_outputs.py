import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import file_checksum, write_text
from rectal_radiomics.outputs import Outputs


def run(folder, files, name="train", **options):
    with Outputs(folder, name, **options) as outputs:
        for file, text in files.items():
            write_text(outputs.staging / file, text)
    return outputs


def visible(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and ".rectal-radiomics" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_rerun_replaces_its_own_files_and_no_others(tmp_path):
    run(tmp_path, {"a.csv": "1", "pages/x.html": "1"})
    (tmp_path / "mine.txt").write_text("mine")
    assert run(tmp_path, {"a.csv": "2"}).findings == ()
    assert visible(tmp_path) == {"a.csv": "2", "mine.txt": "mine"}
    assert not (tmp_path / "pages").exists()


def test_an_edited_result_is_kept_beside_the_new_one(tmp_path):
    run(tmp_path, {"tumour.nii.gz": "1"})
    (tmp_path / "tumour.nii.gz").write_text("corrected")
    (finding,) = run(tmp_path, {"tumour.nii.gz": "2"}).findings
    assert visible(tmp_path) == {"tumour.nii.gz": "2", "tumour.edited-1.nii.gz": "corrected"}
    assert finding.file == tmp_path / "tumour.edited-1.nii.gz"


def test_an_unlisted_result_is_set_aside_whole(tmp_path):
    for name in ("a.csv", "pages/gone.html", "mine.txt"):
        write_text(tmp_path / name, "old")
    run(tmp_path, {"a.csv": "new"}, names=["a.csv", "pages/*.html"])
    assert visible(tmp_path) == {
        "a.csv": "new",
        "mine.txt": "old",
        "earlier-1/a.csv": "old",
        "earlier-1/pages/gone.html": "old",
    }


def test_an_input_is_neither_replaced_nor_removed(tmp_path):
    run(tmp_path, {"a.csv": "1", "b.csv": "1"})
    with pytest.raises(InputError, match="one of the inputs"):
        run(tmp_path, {"a.csv": "2"}, inputs=[tmp_path / "a.csv"])
    run(tmp_path, {"a.csv": "2"}, inputs=[tmp_path / "b.csv"])
    assert visible(tmp_path) == {"a.csv": "2", "b.csv": "1"}


def test_another_verbs_result_is_refused_before_the_work(tmp_path):
    run(tmp_path, {"predictions.csv": "held out"})
    with pytest.raises(InputError, match="result of 'train'"):
        Outputs(tmp_path, "predict", names=["predictions.csv"]).__enter__()


def test_two_runs_cannot_write_at_once(tmp_path):
    with Outputs(tmp_path, "train"), pytest.raises(InputError, match="Another 'train'"):
        run(tmp_path, {"a.csv": "1"})


def test_a_failed_run_changes_nothing(tmp_path):
    run(tmp_path / "used", {"a.csv": "1"})
    for folder in ("used", "new"):
        with pytest.raises(ZeroDivisionError), Outputs(tmp_path / folder, "train") as outputs:
            write_text(outputs.staging / "a.csv", "2")
            raise ZeroDivisionError
    assert visible(tmp_path) == {"used/a.csv": "1"}
    assert not (tmp_path / "new").exists()


def test_a_file_that_cannot_be_placed_leaves_the_last_result_whole(tmp_path):
    run(tmp_path, {"a.csv": "1"})
    (tmp_path / "pages").write_text("a file where a folder must go")
    with pytest.raises(FileExistsError):
        run(tmp_path, {"a.csv": "2", "pages/x.html": "2"})
    assert (tmp_path / "a.csv").read_text() == "1"


def test_a_ledger_cannot_name_files_outside_its_folder(tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("mine")
    run(tmp_path / "out", {"a.csv": "1"})
    (ledger,) = tmp_path.rglob("written.json")
    ledger.write_text(json.dumps({"run": "train", "files": {"../outside.txt": [file_checksum(outside)]}}))
    run(tmp_path / "out", {"a.csv": "1"})
    assert outside.read_text() == "mine"


NAMES = st.sampled_from(["a.csv", "b.csv", "pages/c.html"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.one_of(NAMES, st.sets(NAMES, min_size=1)), max_size=8))
def test_nothing_that_a_user_wrote_is_ever_lost(tmp_path_factory, steps):
    folder: Path = tmp_path_factory.mktemp("out")
    typed = {}
    for number, step in enumerate(steps):
        if isinstance(step, str):
            now = visible(folder).get(step)
            typed.pop(now, None)
            typed[f"user {number}"] = step
            write_text(folder / step, f"user {number}")
        else:
            run(folder, dict.fromkeys(step, f"run {number}"))
            results = {name: text for name, text in visible(folder).items() if text.startswith("run")}
            assert results == dict.fromkeys(step, f"run {number}")
    assert set(typed) <= set(visible(folder).values())
