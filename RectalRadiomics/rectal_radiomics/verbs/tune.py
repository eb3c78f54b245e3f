"""Tune a stored model to a local cohort by closed testing, or adapt it to a scanner."""

from dataclasses import replace

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.lists import Names, split_names
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import load_model, save_model
from rectal_radiomics.outputs import Outputs
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.updating.adaptation import Adaptation, adapt_model
from rectal_radiomics.training.updating.tuning import tune_model
from rectal_radiomics.verbs.adapted import Adapted
from rectal_radiomics.verbs.study_files import study_outputs, write_model_and_study
from rectal_radiomics.verbs.study_results import MODEL, Trained


def tune(
    model: StrPath | Model,
    table: TableSource,
    out: StrPath,
    *,
    outcome: str | None = None,
    id: str | None = None,
    event: Names = (),
    time: str | None = None,
    time_unit: str | None = None,
    join: TableSource | None = None,
    id_pattern: str | None = None,
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained | Adapted:
    """Change a model as little as a local cohort allows, and cross-validate that change.

    Args:
        model: A stored model's name, a model file, the folder that holds one, or a model in memory.
        table: The cohort's features and clinical values; a file or a DataFrame.
        out: The folder for the results.
        outcome: The column with the outcome. Without it, the model is only adapted to the table's new scanners.
        id: The patient column, where its name does not show it.
        event: The values of the outcome that count as the event, where that is unclear.
        time: For a model of survival, the column with the follow-up time, or two of dates as ``START..END``.
        time_unit: The unit of that time, where its name lacks it: days, weeks, months or years.
        join: A second table with the outcome and clinical columns, matched by ID.
        id_pattern: A regular expression for the part of the table's IDs that names the patient.
        name: The tuned model's name.
        seed: Fixes the folds.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The tuned model's file, with the metrics, predictions and report from validating the tuning.
        Without an outcome, the adapted model's file alone.
    """
    source = Source(table, id, id_pattern, join)
    outputs = study_outputs(out, "tune", [model, table, join])
    if not isinstance(model, Model):
        model = load_model(model)
    result: Trained | Adapted
    with outputs:
        if outcome:
            endpoint = Endpoint(outcome, split_names(event), time, time_unit)
            study = tune_model(model, source, endpoint, name=name, seed=seed, progress=progress)
            result = write_model_and_study(study, outputs, progress)
        elif event or time:
            raise InputError("--event and --time describe an outcome", "give its column as --outcome.")
        else:
            result = _write_adapted(adapt_model(model, source, name), outputs)
    return replace(result, findings=outputs.findings)


def _write_adapted(adaptation: Adaptation, outputs: Outputs) -> Adapted:
    path = outputs.staging / MODEL
    save_model(adaptation.model, path)
    return Adapted(
        outputs.final(path),
        adaptation.model.status,
        adaptation.adapted,
        adaptation.too_small,
        adaptation.exclusions,
        adaptation.declarations,
    )
