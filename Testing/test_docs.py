"""The manual's examples run, its other commands parse, and its links lead somewhere."""

import re
import shlex
import textwrap
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import rectal_radiomics as rr
from rectal_radiomics.cli.main import COMMANDS, build_parser, main
from rectal_radiomics.cohort.gate.kinds import ACCEPTABLE_KINDS
from rectal_radiomics.features import registry
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.tables.declaration import Declaration
from rectal_radiomics.tables.sheet import read_sheet
from rectal_radiomics.training.fitting.recipe import Recipe
from rectal_radiomics.training.steps import Step
from support.study_tables import without_report

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [textwrap.dedent(block) for block in re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S)]


def commands(text):
    lines = re.findall(r"^\s*rectal-radiomics (.+)", text.replace("\\\n", " "), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def run_page(page):
    found = commands("\n".join(blocks(page, "sh")))
    assert found
    for command in found:
        assert main(command) == 0, command


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """The folder that the tutorial leaves, in which the other pages' examples run."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("study"))
        without_report(patch)
        run_page("shell-tutorial.md")
        yield folder


def test_the_tutorial_ends_with_a_new_patients_probability(study):
    (row,) = read_sheet(study / "result/predictions.csv").rows
    assert float(row["lower_95"]) < float(row["probability"]) < float(row["upper_95"])
    assert (study / "tuned/model.json").is_file()


@pytest.mark.parametrize("page", ["how-to/extract.md", "how-to/predict.md"])
def test_how_to_pages(study, page):
    run_page(page)


def test_the_python_page(study):
    exec("\n".join(blocks("python.md", "python")), {})
    assert (study / "python-result/predictions.csv").is_file()


def test_the_extending_pages_feature_class(monkeypatch):
    monkeypatch.setattr(registry, "_REGISTERED", dict(registry.feature_classes()))
    exec(blocks("extending.md", "python")[0], {})
    voxels = np.zeros((4, 8, 8), np.float32)
    voxels[0] = 100
    image, mask = sitk.GetImageFromArray(voxels), sitk.GetImageFromArray(np.ones(voxels.shape, np.uint8))
    found = rr.extract_image(image, mask, {"featureClass": {"bright": []}}, check=False)
    assert found["original_bright_Share"] == 0.25


def test_the_extending_pages_step_changes_a_stored_models_predictions(study, monkeypatch):
    monkeypatch.setattr(Step, "by_name", dict(Step.by_name))
    _, step, run = blocks("extending.md", "python")
    (protocol,) = blocks("extending.md", "yaml")

    def scores(protocol):
        """Of one patient, with a feature far above the clip's limit, and further still."""
        (study / "mine.yaml").write_text(protocol)
        names = {"__name__": "__main__"}
        exec(step + run, names)
        model = load_model(names["trained"].model_path)
        table = names["features"].frame
        column = "pre_tumour_adc_original_firstorder_Mean"
        rows = table.iloc[[0, 0]].assign(patient=["A", "B"], **{column: table[column].quantile([0.85, 0.95]).values})
        return [predict_row(model, row, synthetic=True).probability for row in rows.to_dict("records")]

    clipped, plain = scores(protocol), scores(protocol.replace("- {step: clip, share: 0.2}", ""))
    assert clipped[0] == pytest.approx(clipped[1])
    assert plain[0] != pytest.approx(plain[1])


def test_a_model_entered_by_hand(study):
    page = "how-to/enter-a-model.md"
    (study / "paper.json").write_text(blocks(page, "json")[0])
    (study / "worked.csv").write_text(blocks(page, "csv")[0])
    run_page(page)
    assert float(read_sheet(study / "worked/predictions.csv").rows[0]["probability"]) == pytest.approx(0.130, abs=5e-4)


def test_every_command_shown_is_a_valid_one():
    shown = [command for page in PAGES for command in commands(page.read_text(encoding="utf-8"))]
    assert len(shown) > 20
    for command in shown:
        build_parser().parse_args(command)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("command-line.md", COMMANDS),
        ("findings.md", ACCEPTABLE_KINDS),
        ("model-file.md", Model.model_fields),
        ("recipes.md", Recipe.model_fields),
        ("tables.md", Declaration.model_fields.keys() - {"column"}),
    ],
)
def test_a_reference_page_names_all_there_is(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in names if not re.search(rf"`{name}[`.]", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
