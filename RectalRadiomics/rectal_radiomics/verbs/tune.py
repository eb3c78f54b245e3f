"""Tune a stored model to a local cohort by closed testing."""

from dataclasses import replace

from rectal_radiomics.files import StrPath
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import load_model
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.lists import Names, split_names
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.updating.tuning import tune_model
from rectal_radiomics.verbs.study_files import study_outputs, write_model_and_study
from rectal_radiomics.verbs.study_results import Trained


def tune(
    model: StrPath | Model,
    table: TableSource,
    out: StrPath,
    *,
    outcome: str,
    id: str | None = None,
    event: Names = (),
    time: str | None = None,
    time_unit: str | None = None,
    join: TableSource | None = None,
    id_pattern: str | None = None,
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Change a model as little as a local cohort allows, and cross-validate that change.

    Args:
        model: A stored model's name, a model file, the folder that holds one, or a model in memory.
        table: The cohort's features and clinical values; a file or a DataFrame.
        out: The folder for the results.
        outcome: The column with the outcome.
        id: The patient column, where its name does not show it.
        event: The values of the outcome that count as the event, where that is unclear.
        time: The column with the follow-up time, for a model of survival.
        time_unit: The unit of that time, where its name lacks it: days, weeks, months or years.
        join: A second table with the outcome and clinical columns, matched by ID.
        id_pattern: A regular expression for the part of the table's IDs that names the patient.
        name: The tuned model's name.
        seed: Fixes the folds.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The tuned model's file, with the metrics, predictions and report from validating the tuning.
    """
    source = Source(table, id, id_pattern, join)
    endpoint = Endpoint(outcome, split_names(event), time, time_unit)
    outputs = study_outputs(out, "tune", [model, table, join])
    if not isinstance(model, Model):
        model = load_model(model)
    with outputs:
        result = tune_model(model, source, endpoint, name=name, seed=seed, progress=progress)
        tuned = write_model_and_study(result, outputs, progress)
    return replace(tuned, findings=outputs.findings)
