"""Validate a stored model, unchanged, on a new cohort."""

from rectal_radiomics.files import StrPath
from rectal_radiomics.models.store import load_model
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.lists import Names, split_names
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.updating.external import validate_model
from rectal_radiomics.verbs.study_files import Study, output_folder, write_study


def validate(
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
    progress: Progress = silent,
) -> Study:
    """Write metrics.json, predictions.csv and report.html."""
    source, endpoint = Source(table, id, id_pattern, join), Endpoint(outcome, split_names(event), time, time_unit)
    result = validate_model(load_model(model), source, endpoint)
    return write_study(result, output_folder(out, model, table, join), progress)
