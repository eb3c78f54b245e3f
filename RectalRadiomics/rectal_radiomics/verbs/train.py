"""Train a model on a features table, with validation that repeats every learned step."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import Protocol, load_protocol
from rectal_radiomics.files import StrPath, safe_name
from rectal_radiomics.lists import Names, split_names
from rectal_radiomics.progress import Progress, silent
from rectal_radiomics.tables.sheet import TableSource
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.study_data import Choices, read_study_data
from rectal_radiomics.training.evaluation.cutoffs import Target
from rectal_radiomics.training.fitting.recipe import Recipe, load_recipe
from rectal_radiomics.training.study import StudyOptions, run_study
from rectal_radiomics.verbs.study_files import study_outputs, write_frame, write_model_and_study
from rectal_radiomics.verbs.study_results import COMPARISON, Trained


def train(
    table: TableSource,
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
    join: TableSource | None = None,
    id_pattern: str | None = None,
    moment: str | None = None,
    recipe: StrPath | None = None,
    most_features: int | None = None,
    retest: Sequence[TableSource] = (),
    split: str | None = None,
    subgroups: str | None = None,
    cutoff: str | None = None,
    compare: Names = (),
    grade: str | None = None,
    agreement: Names = (),
    name: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Trained:
    """Train a model, and cross-validate every step that it learned.

    Args:
        table: The features, with a row for each patient; a file or a DataFrame.
        out: The folder for the model and its report. With several outcomes, each gets a folder in it.
        outcome: The column with the outcome, or several.
        protocol: The protocol whose recipe to follow; by default the table's.
        clinical: The columns to combine with the signature.
        features: Patterns for the signature's candidates, in place of all radiomic columns.
        id: The patient column, where its name does not show it.
        event: The values of the outcome that count as the event, where that is unclear.
        time: For a model of survival, the column with the follow-up time, or two of dates as ``START..END``.
        time_unit: The unit of that time, where its name lacks it: days, weeks, months or years.
        horizon: With ``time``, the years of survival to predict; by default 5.
        join: A second table with the outcome and clinical columns, matched by ID.
        id_pattern: A regular expression for the part of the table's IDs that names the patient.
        moment: When the model is to be used: before treatment, during it, after it, or after surgery.
        recipe: A shipped recipe's name or a recipe file, in place of the protocol's.
        most_features: Store a signature shortened to this many features, whose formula can be printed.
        retest: Tables of features from other contours, for the ICC.
        split: Also report one split: ``random``, ``none``, a date column, or ``COLUMN=TEST_VALUE``.
        subgroups: A clinical category whose groups get their own cut-offs.
        cutoff: A target such as ``sensitivity=0.9``, in place of Youden's cut-off.
        compare: Columns that are each a rival model on their own, such as a reader's stage; ``A+B`` joins two.
        grade: A column, such as the regression grade, by which the score and features are also drawn.
        agreement: Pairs of columns to compare by kappa, each as ``FIRST=SECOND``.
        name: The new model's name.
        seed: Fixes the folds.
        progress: Called with a stage's name, the steps done and the steps in all.

    Returns:
        The model's file, with the verdicts, metrics, predictions and report from its validation.
    """
    outcomes = split_names(outcome)
    if not outcomes:
        raise InputError("No outcome is named", "give its column as --outcome.")
    if horizon is not None and time is None:
        raise InputError("--horizon needs the follow-up", "give its column as --time.")
    if cutoff and subgroups:
        raise InputError("--cutoff sets one cut-off for everyone", "leave out either it or --subgroups.")
    options = StudyOptions(
        name=name, split=split, agreement=split_names(agreement), compare=split_names(compare), grade=grade, seed=seed
    )
    if cutoff:
        options = replace(options, cutoff=Target.read(cutoff))

    reserved = _reserved_columns(outcomes, time, split)
    source = Source(table, id, id_pattern, join)
    joined = read_source(source, [*reserved, *split_names(clinical), *options.described_columns])
    named = None
    if protocol:
        named = load_protocol(protocol)
    made_by = _made_by(joined.table, named, recipe_only=bool(features))
    method = _recipe(recipe, named or made_by)
    if most_features is not None:
        method = method.shortened_to(most_features)
    if horizon is None:
        horizon = method.horizon_years
    if isinstance(retest, str | Path | pd.DataFrame):
        retest = [retest]
    headers = joined.table.columns
    choices = Choices(
        split_names(clinical, headers), split_names(features, headers), retest, subgroups, reserved, moment
    )

    # Every outcome is read before any is trained, so that a refusal comes at once.
    studies = {}
    for column in outcomes:
        endpoint = Endpoint(column, split_names(event), time, time_unit, horizon)
        data = read_study_data(joined, source, endpoint, choices, method)
        studies[_folder_name(data.sample.outcome.column)] = data
    if len(studies) == 1:
        studies = {"": data}

    with study_outputs(out, "train", [table, join, recipe, *retest], list(studies)) as outputs:
        trained = []
        for folder, data in studies.items():
            if name and folder:
                options = replace(options, name=f"{name}-{data.sample.outcome.column}")
            result = run_study(data, method, made_by, options, progress)
            trained.append(write_model_and_study(result, outputs, progress, folder))
        first = replace(trained[0], others=tuple(trained[1:]))
        if first.others:
            write_frame(outputs.staging / COMPARISON, first.comparison)
    return replace(first, findings=outputs.findings)


def _reserved_columns(outcomes: list[str], time: str | None, split: str | None) -> list[str]:
    """Those that can never be predictors."""
    reserved = list(outcomes)
    if time:
        reserved.append(time)
    if split and split not in ("none", "random"):
        reserved.append(split.partition("=")[0])
    return reserved


def _recipe(asked: StrPath | None, protocol: Protocol | None) -> Recipe:
    if asked:
        return load_recipe(asked)
    if protocol:
        return load_recipe(protocol.modelling)
    return load_recipe("standard")


def _made_by(table: FeatureTable, named: Protocol | None, *, recipe_only: bool) -> Protocol | None:
    """The protocol that a prediction from images will need. A model never stores a guess at it."""
    if named and not recipe_only:
        if table.protocol and table.protocol.extraction.fingerprint != named.extraction.fingerprint:
            raise InputError(
                f"The features in {table.sheet.path} were made under '{table.protocol.name}', not '{named.name}'",
                "extract them again, or use only that protocol's recipe by adding --features '*'.",
            )
        table.require_extraction(named.extraction)
    if table.protocol or table.stamp is None:
        return table.protocol
    if named is None:
        raise InputError(
            f"{table.sheet.path} was made under {table.stamp}, whose record is no longer beside it",
            "give that protocol's file as --protocol.",
        )
    table.require_extraction(named.extraction)
    return named


def _folder_name(column: str) -> str:
    if column.isascii() and column.isidentifier():
        return column
    return safe_name(column)
