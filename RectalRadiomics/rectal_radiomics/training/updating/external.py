"""Validating a stored model, unchanged, on a new cohort."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from rectal_radiomics.models.applicability import require_complete
from rectal_radiomics.models.later_scanners import with_later_scanners
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.prediction import Prediction
from rectal_radiomics.tables.sites import NOT_RECORDED
from rectal_radiomics.training.data.joining import Source
from rectal_radiomics.training.data.predictors import Predictor
from rectal_radiomics.training.data.roster import Endpoint
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.assembly import (
    analysed_rows,
    evidence_of,
    patient_fields,
    subgroups_of,
)
from rectal_radiomics.training.evaluation.results import Settings, StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.evaluation.site_results import FEWEST_TO_JUDGE_A_SITE, TOLERATED_BIAS
from rectal_radiomics.training.fitting.methods import CENSORING
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.training.statistics.discrimination import CHANCE
from rectal_radiomics.training.updating.adaptation import Adaptation, adapt_to_sites
from rectal_radiomics.training.updating.cohort import Cases, read_cases
from rectal_radiomics.training.updating.comparison import (
    case_mix,
    comparator_of,
    score_rivals,
    stored_signature,
    variables_of_kind,
)
from rectal_radiomics.wording import counted, listed


def validate_model(model: Model, source: Source, endpoint: Endpoint) -> StudyResult:
    """The result's model is the stored one, with this validation among its evidence."""
    require_complete(model)
    cases = read_cases(model, source, endpoint)
    sample, predictions = cases.sample, cases.scored_by(model)
    comparators = [comparator_of(predictions, "Stored model", "stored", model)]
    methods = [f"The stored model '{model.name}' and its cut-offs were applied unchanged."]
    if sample.follow_up:
        methods.insert(0, CENSORING)
    adaptation = adapt_to_sites(model, sample.table, sample.rows, sample.sites)
    if adaptation.adapted:
        comparators.append(comparator_of(cases.scored_by(adaptation.model), "Adapted model", "adapted", model))
        methods.append(f"For the adapted model: {adaptation.method}")

    predictors, rivals = cases.predictors(model.terms), score_rivals(cases)
    scores = variables_of_kind(predictors, signatures=True)
    clinical = variables_of_kind(predictors, signatures=False)
    result = StudyResult(
        kind="validate",
        model=model,
        settings=Settings(sample.table.sheet.path.name, 0, 0, 1, protocol=model.protocol, methods=tuple(methods)),
        signature=stored_signature(model, cases, scores),
        subgroups=subgroups_of(stored_strata(model, predictors), sample),
        case_mix=case_mix(cases, [*rivals.predictors, *predictors]),
        notes=(*sample.notes, *_doubts(cases, predictions), *rivals.notes, *_adaptation_notes(adaptation)),
        **patient_fields(sample, [*comparators, *rivals.comparators], None, clinical, scores),
    )
    return _with_evidence(result, cases)


def stored_strata(model: Model, predictors: Sequence[Predictor]) -> list[Stratum]:
    by_name = {predictor.term.name: predictor for predictor in predictors}
    return [Stratum.of(by_name[cutoff.term], cutoff.levels) for cutoff in model.cutoffs if cutoff.term in by_name]


def _doubts(cases: Cases, predictions: Sequence[Prediction]) -> list[str]:
    doubted = [cases.sample.patients[row] for row in cases.sample.first_rows if predictions[row].doubted]
    if not doubted:
        return []
    return [
        f"The stored model would give no probability for {counted(len(doubted), 'patient')} whose scanner or values "
        f"are unlike its own ({listed(doubted, 4)}); they are scored here, since leaving them out would flatter it."
    ]


def _adaptation_notes(adaptation: Adaptation) -> list[str]:
    if not adaptation.too_small:
        return []
    return [f"The model was not adapted to {listed(adaptation.too_small)}, for too few patients."]


def _is_new(cases: Cases) -> Flags:
    return ~np.isin(cases.sites, ["", NOT_RECORDED, *(site.name for site in cases.model.sites)])


def _with_evidence(result: StudyResult, cases: Cases) -> StudyResult:
    """Synthetic patients are no evidence for a model of real ones."""
    model, sites = result.model, cases.sample.sites
    if result.synthetic and model.status != "demonstration":
        return replace(result, notes=(*result.notes, "Synthetic patients are no evidence, so the status is unchanged."))
    evidence, notes = evidence_of(result), list(result.notes)
    if sites:
        evidence = evidence.model_copy(update={"sites": sites.names})
    # A model that knows no site at all refuses none, and must not begin to.
    if sites and model.signatures and model.sites:
        new = set(np.array(cases.sites)[_is_new(cases)].tolist())
        scored = result.held_out(result.final)
        passed = []
        for position, site in enumerate(sites.known):
            if site.name in new and _holds(scored, sites.index[analysed_rows(cases.sample)] == position):
                passed.append(site)
        model = model.model_copy(update={"sites": (*model.sites, *passed)})
        theirs = np.isin(cases.sites, [site.name for site in passed])
        model = with_later_scanners(model, list(compress(cases.rows, theirs)), list(compress(cases.sites, theirs)))
        notes += _site_notes([site.name for site in passed], sorted(new - {site.name for site in passed}))
    return replace(result, model=model.with_evidence(evidence), notes=tuple(notes))


def _holds(everyone: Scored, members: Flags) -> bool:
    """A scanner that shifts every probability leaves the AUC as it was, so the level has to be right too."""
    if members.sum() < FEWEST_TO_JUDGE_A_SITE:
        return False
    site = everyone.among(members)
    bias = np.average(site.probability.ravel() - site.outcome, weights=site.weights)
    return bool(site.auc.low > CHANCE and abs(bias) <= TOLERATED_BIAS)


def _site_notes(passed: Sequence[str], failed: Sequence[str]) -> list[str]:
    notes = []
    if passed:
        notes.append(f"The model held as it is at {listed(passed)}, and its copy here accepts patients from there.")
    if failed:
        notes.append(f"The model was not shown to hold as it is at {listed(failed)}; before using it there, tune it.")
    return notes
