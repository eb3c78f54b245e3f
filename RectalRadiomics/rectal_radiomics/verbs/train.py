"""Train a model on a features table, with validation that repeats every learned step."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Protocol, load_protocol
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import write_sheet
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.lists import Names, split_names
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.study_data import Choices, read_study_data
from rectal_radiomics.training.fitting.recipe import load_recipe
from rectal_radiomics.training.study import run_study
from rectal_radiomics.verbs.study_files import Trained, output_folder, write_model_and_study


def train(
    table: StrPath,
    out: StrPath,
    *,
    outcome: Names,
    protocol: StrPath | None = None,
    clinical: Names = (),
    features: Names = (),
    id: str | None = None,
    event: Names = (),
    time: str | None = None,
    time_unit: str | None = None,
    horizon: float | None = None,
    join: StrPath | None = None,
    id_pattern: str | None = None,
    moment: str | None = None,
    recipe: StrPath | None = None,
    retest: Sequence[StrPath] = (),
    split: str | None = None,
    subgroups: str | None = None,
    agreement: Names = (),
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Write model.json, metrics.json, predictions.csv and report.html; with several outcomes, a folder for each."""
    outcomes, pairs = split_names(outcome), split_names(agreement)
    if not outcomes:
        raise InputError("No outcome is named; give its column as --outcome.")
    split_column = [split.partition("=")[0]] if split and split not in ("none", "random") else []
    reserved = [*outcomes, *filter(None, [time]), *split_column]
    readers = [column for pair in pairs for column in pair.split("=")]
    source = Source(table, id, id_pattern, join)
    joined = read_source(source, [*reserved, *split_names(clinical), *readers])

    named = load_protocol(protocol) if protocol else None
    made_by = _made_by(joined.table, named, recipe_only=bool(features))
    followed = named or made_by
    method = load_recipe(recipe or (followed.modelling if followed else "standard"))
    if horizon is not None and time is None:
        raise InputError("--horizon needs the follow-up; give its column as --time.")
    headers = joined.table.columns
    retests = [retest] if isinstance(retest, str | Path) else retest
    choices = Choices(
        split_names(clinical, headers), split_names(features, headers), retests, subgroups, reserved, moment
    )
    endpoints = [
        Endpoint(column, split_names(event), time, time_unit, method.horizon_years if horizon is None else horizon)
        for column in outcomes
    ]
    # Every outcome is read before any is trained, so that a refusal comes at once.
    prepared = [read_study_data(joined, source, endpoint, choices, method) for endpoint in endpoints]

    folder, studies = output_folder(out, table, join), []
    for data in prepared:
        column = data.sample.outcome.column
        place, called = (folder / _folder_name(column), name and f"{name}-{column}") if prepared[1:] else (folder, name)
        result = run_study(
            data, method, made_by, name=called, split=split, agreement=pairs, seed=seed, progress=progress
        )
        studies.append(write_model_and_study(result, place, progress))
    return _together(studies, folder) if studies[1:] else studies[0]


def _made_by(table: FeatureTable, named: Protocol | None, *, recipe_only: bool) -> Protocol | None:
    """The protocol that a prediction from images will need. A model never stores a guess at it."""
    if named and not recipe_only:
        if table.protocol and table.protocol.extraction.fingerprint != named.extraction.fingerprint:
            raise InputError(
                f"The features in {table.sheet.path} were made under '{table.protocol.name}', not '{named.name}'; "
                "extract them again, or use only that protocol's recipe by adding --features '*'."
            )
        table.require_extraction(named.extraction)
    if table.protocol or table.stamp is None:
        return table.protocol
    if named is None:
        raise InputError(
            f"{table.sheet.path} was made under {table.stamp}, whose record is no longer beside it; "
            "give that protocol's file as --protocol."
        )
    table.require_extraction(named.extraction)
    return named


def _folder_name(column: str) -> str:
    return column if column.isascii() and column.isidentifier() else safe_name(column)


def _together(studies: list[Trained], folder: Path) -> Trained:
    rows = [
        {
            "outcome": study.metrics["outcome"],
            **model,
            "auc_low": model["auc_interval"][0],
            "auc_high": model["auc_interval"][1],
        }
        for study in studies
        for model in study.metrics["models"]
    ]
    headers = ["outcome", "name", "features", "auc", "auc_low", "auc_high", "brier", "apparent_auc", "split_auc"]
    write_sheet(folder / "comparison.csv", headers, rows)
    parts = [f"{study.metrics['outcome']}:\n{study.summary}" for study in studies]
    summary = "\n\n".join([*parts, f"All {len(rows)} models: {folder / 'comparison.csv'}"])
    return replace(studies[0], summary=summary, others=tuple(studies[1:]))
