"""Validate a stored model, unchanged, on a new cohort."""

from dataclasses import replace

from rectal_radiomics.files import StrPath
from rectal_radiomics.lists import Names, split_names
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import load_model
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.updating.external import validate_model
from rectal_radiomics.verbs.study_files import study_outputs, write_model_and_study
from rectal_radiomics.verbs.study_results import Trained


def validate(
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
    progress: Progress = silent,
) -> Trained:
    """Measure how well a model does, unchanged, on patients that it has never seen.

    Args:
        model: A stored model's name, a model file, the folder that holds one, or a model in memory.
        table: The cohort's features and clinical values; a file or a DataFrame.
        out: The folder for the results.
        outcome: The column with the outcome.
        id: The patient column, where its name does not show it.
        event: The values of the outcome that count as the event, where that is unclear.
        time: For a model of survival, the column with the follow-up time, or two of dates as ``START..END``.
        time_unit: The unit of that time, where its name lacks it: days, weeks, months or years.
        join: A second table with the outcome and clinical columns, matched by ID.
        id_pattern: A regular expression for the part of the table's IDs that names the patient.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The metrics, predictions and report, and a copy of the model with this validation among its evidence.
    """
    source = Source(table, id, id_pattern, join)
    endpoint = Endpoint(outcome, split_names(event), time, time_unit)
    outputs = study_outputs(out, "validate", [model, table, join])
    if not isinstance(model, Model):
        model = load_model(model)
    with outputs:
        study = write_model_and_study(validate_model(model, source, endpoint), outputs, progress)
    return replace(study, findings=outputs.findings)
