"""``demo``: the whole path on synthetic patients, from images to a new patient's page."""

from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.verbs.extract import extract
from rectal_radiomics.verbs.phantom import phantom
from rectal_radiomics.verbs.predict import predict
from rectal_radiomics.verbs.train import train

_MARKER = ".rectal-radiomics-demo"


@dataclass(frozen=True)
class Demonstrated:
    summary: str
    problems: tuple[str, ...]
    report_path: Path
    page_path: Path


def demo(
    out: StrPath = "demo", *, patients: int = 100, jobs: int | None = None, progress: Progress = silent
) -> Demonstrated:
    """Make a synthetic cohort, extract its features, train a model, and apply that to a new synthetic patient."""
    out = Path(out)
    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise InputError(f"{out} holds other files, which the demo could overwrite; give a new folder as --out.")
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()

    def synthetic_cohort(name: str, size: int, seed: int) -> Path:
        phantom(size, out / name, seed=seed, sequences=("t2w", "adc"), visits=("pre",), jobs=jobs, progress=progress)
        return out / name / "cohort.csv"

    features = extract(synthetic_cohort("cohort", patients, seed=0), out / "features.csv", jobs=jobs, progress=progress)
    trained = train(features.path, outcome="pcr", clinical=["cT", "cea"], out=out / "model", progress=progress)
    predicted = predict(synthetic_cohort("new-patient", 1, seed=1), trained.model_path, out / "prediction")
    closing = "Every patient here is synthetic: these figures say nothing of clinical accuracy."
    return Demonstrated(
        "\n\n".join((features.summary, trained.summary, predicted.summary, closing)),
        (*features.problems, *trained.problems, *predicted.problems),
        trained.report_path,
        next(iter(predicted.pages.values())),
    )
