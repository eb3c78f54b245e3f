"""Tune a stored model to a local cohort by closed testing."""

from rectal_radiomics.files import StrPath
from rectal_radiomics.models.store import load_model
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.lists import Names, split_names
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.updating.tuning import tune_model
from rectal_radiomics.verbs.study_files import Trained, output_folder, write_model_and_study


def tune(
    model: StrPath,
    table: StrPath,
    out: StrPath,
    *,
    outcome: str,
    id: str | None = None,
    event: Names = (),
    time: str | None = None,
    time_unit: str | None = None,
    join: StrPath | None = None,
    id_pattern: str | None = None,
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Write the tuned model.json, with metrics.json, predictions.csv and report.html from validating the tuning."""
    source, endpoint = Source(table, id, id_pattern, join), Endpoint(outcome, split_names(event), time, time_unit)
    result = tune_model(load_model(model), source, endpoint, name=name, seed=seed, progress=progress)
    return write_model_and_study(result, output_folder(out, model, table, join), progress)
