"""Reading a cohort for a stored model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction, predict_row
from rectal_radiomics.models.table_reading import values_for_model
from rectal_radiomics.models.term_values import Row, read_term
from rectal_radiomics.models.terms import CategoryTerm, Level, SignatureTerm, Term
from rectal_radiomics.tables.settings import settings_differences
from rectal_radiomics.tables.values import read_stage
from rectal_radiomics.training.data.clinical import FEWEST_IN_A_STAGE
from rectal_radiomics.training.data.fingerprinting import training_rows
from rectal_radiomics.training.data.joining import Source, read_source
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME, Endpoint, Roster
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.updating.meaning import require_same_outcome
from rectal_radiomics.wording import listed

_MISSING = "missing-value"


@dataclass(frozen=True)
class Cases:
    """The patients whom a model can score.

    Attributes:
        model: The model, with a level for any stage that it lacked and this cohort can supply.
        sample: The patients.
        rows: The values of the sample's rows, as prediction takes them.
    """

    model: Model
    sample: Sample
    rows: list[Row]

    @property
    def sites(self) -> list[str]:
        """Each row's site, by the model's name for it; empty where the table does not say."""
        if self.sample.sites is None:
            return [""] * len(self.rows)
        return self.sample.sites.of_rows.tolist()

    def predictors(self, terms: Sequence[Term]) -> list[Predictor]:
        return [Predictor.read(term, self.rows, self.sites) for term in terms]

    def scored_by(self, model: Model) -> list[Prediction]:
        """Through the same code as ``predict``, but without sparing the model the patients least like its own."""
        synthetic = self.sample.synthetic
        pairs = zip(self.rows, self.sites, strict=True)
        return [predict_row(model, row, synthetic=synthetic, despite_doubts=True, site=site) for row, site in pairs]


def read_cases(model: Model, source: Source, endpoint: Endpoint, *, keep_gaps: bool = False) -> Cases:
    """With ``keep_gaps``, a patient who lacks a clinical value stays, for it to be imputed."""
    if model.horizon_years is None and endpoint.time:
        raise InputError(f"'{model.name}' is not a model of survival to a fixed time", "leave out --time.")
    reserved = [endpoint.column, *filter(None, [endpoint.time])]
    joined = read_source(source, [*reserved, *(term.name for term in model.clinical_terms)])
    outcome = joined.table.column(endpoint.column)
    if any(joined.table.sheet.find(term.name) == outcome for term in model.clinical_terms):
        cause = f"'{outcome}' is a predictor of '{model.name}', and cannot be its outcome"
        raise InputError(cause, "name another column.")
    require_features(model, joined.table)
    table = replace(joined.table, sheet=values_for_model(joined.table.sheet, model, reserved))
    _require_clinical(model, table)
    roster = Roster(replace(joined, table=table), replace(endpoint, horizon=model.horizon_years))
    require_same_outcome(model, table.sheet, roster.event, timed=endpoint.time is not None)
    require_comparable(model, table, np.flatnonzero(roster.kept).tolist())

    _exclude_training_patients(model, roster)
    roster.exclude(table.absent(model.feature_columns).any(axis=1), "lacked an image or region that the model needs")
    for signature in model.signatures:
        columns = [feature.column for feature in signature.features]
        roster.exclude_unmeasured(columns, np.isnan(table.numbers(columns)))
    roster.exclude_copies(table.numbers(model.feature_columns))
    if model.status == "needs tuning":
        model = model.model_copy(update={"terms": tuple(_with_local_stages(term, roster) for term in model.terms)})
    rows: list[Row] = [table.row(index) for index in range(len(table.patients))]
    _exclude_unscored(model, roster, rows, keep_gaps)
    sample = replace(roster.sample(), seen_sites=model.sites)
    if sample.fingerprint == model.origin.cohort:
        raise _all_seen(model, table)
    return Cases(model, sample, [rows[index] for index in sample.rows])


def require_features(model: Model, table: FeatureTable) -> None:
    if model.signatures:
        table.require_extraction(model.extraction)
    present = set(table.respelt(model.feature_columns).columns)
    missing = [name for name in model.feature_columns if name not in present]
    if missing:
        cause = f"{table.sheet.path} lacks the features {listed(missing, 2)}"
        raise InputError(cause, "extract them, giving the model as --protocol.")


def require_comparable(model: Model, table: FeatureTable, rows: list[int]) -> None:
    """Synthetic patients for a demonstration, and features that were made with the model's settings."""
    if model.status == "demonstration" and not all(table.synthetic_rows[row] for row in rows):
        raise InputError(
            f"'{model.name}' was fitted on synthetic patients and says nothing of real ones",
            "train a model on this cohort, or tune a published one.",
        )
    if not model.signatures:
        return
    differences = settings_differences(model.settings or {}, table.settings(rows) or {})
    if differences:
        raise InputError(
            f"The features in {table.sheet.path} have other settings than the model's ({listed(differences)})",
            "extract them again with the model's settings.",
        )


def _require_clinical(model: Model, table: FeatureTable) -> None:
    for term in model.clinical_terms:
        if not table.sheet.find(term.name, getattr(term, "measured", None) or term.name):
            cause = f"{table.sheet.path} has no column '{term.name}' ({term.label})"
            raise InputError(cause, "add it, or bring it in with --join.")


def _exclude_training_patients(model: Model, roster: Roster) -> None:
    seen = training_rows(model, roster.table)
    if not seen.any():
        return
    if (roster.kept & ~seen).sum() < 2 * FEWEST_OF_AN_OUTCOME:
        raise _all_seen(model, roster.table)
    roster.exclude_patients(list(compress(roster.table.patients, seen)), "had been used to make the model")


def _all_seen(model: Model, table: FeatureTable) -> InputError:
    return InputError(
        f"All or nearly all the patients in {table.sheet.path} are those that '{model.name}' was trained or tuned on, "
        "so any figure from them would flatter it",
        "give patients that it has not seen. Its own report has its cross-validation on these.",
    )


def _exclude_unscored(model: Model, roster: Roster, rows: list[Row], keep_gaps: bool) -> None:
    for term in model.terms:
        if isinstance(term, SignatureTerm) and model.status == "needs tuning":
            continue
        rows_by_cause: dict[str, list[int]] = {}
        for index in np.flatnonzero(roster.kept).tolist():
            error = read_term(term, rows[index], "").error
            if error and not (keep_gaps and error.kind == _MISSING and not isinstance(term, SignatureTerm)):
                rows_by_cause.setdefault(error.cause.rstrip("."), []).append(index)
        for cause, indices in rows_by_cause.items():
            roster.exclude(np.isin(np.arange(len(rows)), indices), f"could not be scored ({cause})")


def _with_local_stages(term: Term, roster: Roster) -> Term:
    """A stage that the paper's patients lacked gets a level to be fitted, where enough patients here have it."""
    if not isinstance(term, CategoryTerm) or term.stage is None:
        return term
    counts = Counter(read_stage(text, term.stage) for text in compress(roster.table.text(term.name), roster.kept))
    for level in term.levels:
        for name in (level.name, *level.includes):
            del counts[name]
    new = [Level(name=stage) for stage, count in counts.items() if stage and count >= FEWEST_IN_A_STAGE]
    return term.model_copy(update={"levels": tuple(sorted((*term.levels, *new), key=lambda level: level.name))})
