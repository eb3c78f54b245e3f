"""Reading a cohort for a stored model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.term_values import Row, read_term
from rectal_radiomics.models.terms import CategoryTerm, Level, SignatureTerm, Term
from rectal_radiomics.tables.values import read_stage
from rectal_radiomics.training.data.clinical import FEWEST_IN_A_STAGE
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.data.roster import Endpoint, Roster, Sample
from rectal_radiomics.training.evaluation.assembly import analysed_rows
from rectal_radiomics.training.evaluation.results import Signature
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Cases:
    model: Model
    sample: Sample
    rows: list[Row]
    """The values of the sample's rows, as prediction takes them."""
    notes: tuple[str, ...]
    seen_before: bool


def read_cases(model: Model, source: Source, endpoint: Endpoint) -> Cases:
    """The patients whom the model can score, once whatever it lacks has been supplied."""
    wanted = [endpoint.column, *filter(None, [endpoint.time]), *(term.name for term in model.clinical_terms)]
    joined = read_source(source, wanted)
    table = joined.table
    if model.signatures:
        table.require_extraction(model.extraction)
    _check_columns(model, table, table.column(endpoint.column))
    roster = Roster(joined, _at_models_horizon(endpoint, model))
    if model.status == "demonstration" and not all(np.array(table.synthetic_rows)[roster.kept]):
        raise InputError(
            f"'{model.name}' was fitted on synthetic patients and says nothing of real ones; "
            "train a model on this cohort, or tune a published one."
        )

    roster.exclude(table.absent(model.feature_columns).any(axis=1), "lacked an image or region that the model needs")
    for signature in model.signatures:
        columns = [feature.column for feature in signature.features]
        roster.exclude_unmeasured(columns, np.isnan(table.numbers(columns)))
    if model.status == "needs tuning":
        model = model.model_copy(update={"terms": tuple(_with_local_stages(term, roster) for term in model.terms)})
    rows: list[Row] = [table.row(index) for index in range(len(table.patients))]
    for term in model.terms:
        if isinstance(term, SignatureTerm) and model.status == "needs tuning":
            continue
        obstacles = [
            read_term(term, row, "").obstacle if kept else None for row, kept in zip(rows, roster.kept, strict=True)
        ]
        for obstacle in dict.fromkeys(filter(None, obstacles)):
            reason = f"could not be scored ({obstacle.rstrip('.')})"
            roster.exclude(np.array([found == obstacle for found in obstacles]), reason)
    sample = roster.sample()
    notes = [*sample.notes]
    if seen_before := sample.fingerprint == model.origin.cohort:
        notes.append("These are the very patients that the model was made on, so every figure here flatters it.")
    rows = [rows[index] for index in sample.rows]
    pairs = zip(sample.patients, rows, strict=True)
    if doubted := [patient for patient, row in pairs if predict_row(model, row, synthetic=True).doubted]:
        notes.append(
            f"The stored model would refuse {counted(len(doubted), 'patient')} whose features are mostly missing or "
            f"beyond its range ({listed(doubted)}); they are scored here, since leaving them out would flatter it."
        )
    return Cases(model, sample, rows, tuple(notes), seen_before)


def _with_local_stages(term: Term, roster: Roster) -> Term:
    """A stage that the paper's patients lacked gets a level to be fitted, where enough patients here have it."""
    if not isinstance(term, CategoryTerm) or term.stage is None:
        return term
    known = {name for level in term.levels for name in (level.name, *level.includes)}
    counts = Counter(read_stage(text, term.stage) for text in compress(roster.table.text(term.name), roster.kept))
    new = [
        Level(name=stage)
        for stage, count in counts.items()
        if stage and stage not in known and count >= FEWEST_IN_A_STAGE
    ]
    return term.model_copy(update={"levels": tuple(sorted((*term.levels, *new), key=lambda level: level.name))})


def _check_columns(model: Model, table: FeatureTable, outcome: str) -> None:
    if any(table.sheet.find(term.name) == outcome for term in model.clinical_terms):
        raise InputError(
            f"'{outcome}' is a predictor of '{model.name}', and cannot be its outcome; name another column."
        )
    present = set(table.columns)
    missing = [name for name in model.feature_columns if name not in present]
    if missing:
        raise InputError(
            f"{table.sheet.path} lacks the features {listed(missing, 2)}; extract them, giving the model as --protocol."
        )
    for term in model.clinical_terms:
        if not table.sheet.find(term.name, getattr(term, "measured", None) or term.name):
            raise InputError(
                f"{table.sheet.path} has no column '{term.name}' ({term.label}); add it, or bring it in with --join."
            )


def _at_models_horizon(endpoint: Endpoint, model: Model) -> Endpoint:
    if model.horizon_years is None and endpoint.time:
        raise InputError(f"'{model.name}' is not a model of survival to a fixed time; leave out --time.")
    return replace(endpoint, horizon=model.horizon_years)


def stored_signature(model: Model, sample: Sample, scores: Sequence[Floats]) -> Signature | None:
    """For the report, where the model has just one. Its weights were not fitted here, so every score is held out."""
    if len(scores) != 1:
        return None
    features = sorted(model.signatures[0].features, key=lambda feature: -abs(feature.weight))
    columns, rows = tuple(dict.fromkeys(feature.column for feature in features)), analysed_rows(sample)
    return Signature(columns, sample.table.numbers(columns)[sample.rows[rows]], scores[0][rows], scores[0][rows])
