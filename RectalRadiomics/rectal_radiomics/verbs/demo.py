"""``demo``: the whole path on synthetic patients, from images to a new patient's page."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.verbs.extract import Extracted, extract
from rectal_radiomics.verbs.phantom import phantom
from rectal_radiomics.verbs.predict import Predicted, predict
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.verbs.study_results import Trained
from rectal_radiomics.verbs.train import train

_MARKER = ".rectal-radiomics-demo"


@dataclass(frozen=True)
class Demonstrated(Result):
    """What each step of the demo returned.

    Attributes:
        extracted: The synthetic cohort's features.
        trained: The model and its report.
        predicted: The new patient's probability.
    """

    extracted: Extracted
    trained: Trained
    predicted: Predicted

    @property
    def report_path(self) -> Path:
        return self.trained.report_path

    @property
    def page_path(self) -> Path:
        """The new patient's page."""
        return next(iter(self.predicted.pages.values()))

    @property
    def summary(self) -> str:
        closing = "Every patient here is synthetic: these figures say nothing of clinical accuracy."
        return "\n\n".join((self.extracted.summary, self.trained.summary, self.predicted.summary, closing))


def demo(
    out: StrPath = "demo", *, patients: int = 100, jobs: int | None = None, progress: Progress = silent
) -> Demonstrated:
    """Make a synthetic cohort on two scanners, extract its features, train a model, and apply it to a new patient.

    Args:
        out: A new folder, or one that the demo has used before.
        patients: The size of the cohort.
        jobs: How many patients to compute at once; by default one for each core.
        progress: Called with a stage's name, the steps done and the steps in all.
    """
    out = Path(out)
    if out.is_dir() and any(out.iterdir()) and not (out / _MARKER).exists():
        raise InputError(
            f"{out} holds other files, which the demo would mix with its own", "give a new folder as --out."
        )
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()

    synthetic = partial(phantom, sequences=("t2w", "adc"), visits="pre", jobs=jobs, progress=progress)
    cohort = synthetic(patients, out / "cohort", scanners="A,B").cohort
    extracted = extract(cohort, out / "features.csv", jobs=jobs, progress=progress)
    trained = train(extracted.path, out / "model", outcome="pcr", clinical=["cT", "cea"], progress=progress)
    new_patient = synthetic(1, out / "new-patient", seed=1).cohort
    predicted = predict(new_patient, trained.model_path, out / "prediction")
    findings = (*extracted.findings, *trained.findings, *predicted.findings)
    return Demonstrated(extracted, trained, predicted, findings=findings)
