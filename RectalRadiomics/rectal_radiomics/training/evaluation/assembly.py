"""From arrays over a sample's rows to a result over its patients."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from rectal_radiomics import __version__
from rectal_radiomics.models.evidence import Evidence
from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.tables.sites import NOT_RECORDED
from rectal_radiomics.training.data.records import Exclusion, Split, Variable
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.data.strata import Stratum
from rectal_radiomics.training.evaluation.judging import predicts
from rectal_radiomics.training.evaluation.results import Comparator, StudyResult, StudySites, Subgroup, Survival
from rectal_radiomics.training.statistics.arrays import Indices

_UNSPLIT = ("short", "full")


def analysed_rows(sample: Sample) -> Indices:
    """The first row of each patient whose outcome is known."""
    return sample.first_rows[~np.isnan(sample.y[sample.first_rows])]


def site_index(sample: Sample) -> Indices | None:
    """Each row's site, where there are several."""
    if sample.sites is None or not sample.sites.several:
        return None
    return sample.sites.index


def variables_of(variables: Sequence[Variable], rows: Indices) -> tuple[Variable, ...]:
    return tuple(replace(variable, values=variable.values[rows]) for variable in variables)


def predictions_of(predictions: Predictions, rows: Indices) -> Predictions:
    return Predictions(predictions.probability[..., rows], predictions.cutoff[..., rows])


def group_name(term: str, levels: Sequence[str]) -> str:
    """A run of stages is named by its ends, as in ymrT0-2."""
    if not all(re.fullmatch(r"[TN]\d(-\d)?", level) for level in levels):
        return f"{term} {' or '.join(levels)}"
    letter, first, last = levels[0][0], levels[0][1], levels[-1][-1]
    span = "-".join(dict.fromkeys((first, last)))
    if term.endswith(letter):
        return f"{term}{span}"
    return f"{term} {letter}{span}"


def subgroups_of(strata: Sequence[Stratum], sample: Sample) -> tuple[Subgroup, ...]:
    rows = analysed_rows(sample)
    return tuple(Subgroup(group_name(group.term, group.levels), group.members[rows]) for group in strata)


def patient_fields(
    sample: Sample,
    comparators: Sequence[Comparator],
    folds: Indices | None,
    clinical: Sequence[Variable],
    scores: Sequence[Variable],
    split: Split | None = None,
) -> dict:
    """The fields of a StudyResult that train, tune and validate fill in the same way."""
    rows = analysed_rows(sample)
    rows_of_patient = np.bincount(sample.groups)[sample.groups]
    weights = sample.weights(np.ones(len(sample.rows), dtype=bool)) * rows_of_patient
    fields = {
        "outcome_column": sample.outcome.column,
        "outcome_labels": sample.outcome.labels,
        "patients": tuple(sample.patients[row] for row in rows),
        "outcome": sample.y[rows] == 1,
        "weights": weights[rows],
        "folds": _folds_of(folds, rows),
        "patients_in_table": len(set(sample.table.patients)),
        "exclusions": _exclusions(sample),
        "clinical": variables_of(clinical, rows),
        "comparators": tuple(_comparator_of(comparator, rows) for comparator in comparators),
        "synthetic": sample.synthetic,
        "survival": _survival(sample, comparators, folds, [*scores, *clinical], split),
        "declarations": sample.declarations,
        "demographics": variables_of(sample.demographics, rows),
        "sites": _sites(sample, comparators, fitted=folds is not None),
        "unmatched": sample.unmatched,
    }
    if split:
        fields["split"] = replace(split, test=split.test[rows])
    return fields


def evidence_of(result: StudyResult) -> Evidence:
    """What this study showed, as a model file keeps it."""
    verdict, final = predicts(result), result.held_out(result.final)
    kind: Literal["cross-validation", "external"] = "external"
    if verdict.cross_validated:
        kind = "cross-validation"
    sites: tuple[str, ...] = ()
    if result.sites:
        sites = result.sites.names
    interval = None
    if math.isfinite(verdict.auc.low):
        interval = (verdict.auc.low, verdict.auc.high)
    return Evidence(
        kind=kind,
        patients=final.patients,
        events=final.events,
        beats_chance=verdict.answer == "Yes",
        auc=_defined(verdict.auc.value),
        auc_interval=interval,
        calibration_slope=_defined(final.calibration.slope.value),
        within_sites=verdict.within_sites,
        sites=sites,
        more_patients=verdict.more_patients,
    )


def with_origin(result: StudyResult, sample: Sample) -> StudyResult:
    """Add the cohort and the validation to the model's account of itself, from which its status follows."""
    evidence = evidence_of(result)
    origin = result.model.origin.model_copy(
        update={
            "patients": evidence.patients,
            "events": evidence.events,
            "auc": evidence.auc,
            "brier": result.held_out(result.final).brier,
            "software": f"RectalRadiomics {__version__}",
            "cohort": sample.fingerprint,
        }
    )
    return replace(result, model=result.model.model_copy(update={"origin": origin}).with_evidence(evidence))


def _defined(value: float) -> float | None:
    if math.isnan(value):
        return None
    return value


def _folds_of(folds: Indices | None, rows: Indices) -> Indices | None:
    if folds is None:
        return None
    return folds[:, rows]


def _comparator_of(comparator: Comparator, rows: Indices) -> Comparator:
    if comparator.members is not None:
        comparator = replace(comparator, members=comparator.members[rows])
    return replace(
        comparator,
        at_years={years: probability[:, rows] for years, probability in comparator.at_years.items()},
        held_out=predictions_of(comparator.held_out, rows),
        apparent=comparator.apparent and predictions_of(comparator.apparent, rows),
        split=comparator.split and predictions_of(comparator.split, rows),
    )


def _sites(sample: Sample, comparators: Sequence[Comparator], *, fitted: bool) -> StudySites | None:
    if sample.sites is None:
        return None
    rows, names = analysed_rows(sample), sample.sites.names
    sites = StudySites(names, sample.sites.index[rows], sample.sites.source, variables_of(sample.acquisition, rows))
    new = ~np.isin(sample.sites.of_rows, [NOT_RECORDED, *(site.name for site in sample.seen_sites)])
    if fitted or not sample.seen_sites or not new[rows].any():
        return sites

    def at_new_sites(comparator: Comparator) -> Predictions:
        given = comparator.held_out
        return predictions_of(Predictions(np.where(new, given.probability[0], np.nan), given.cutoff[0]), rows)

    adapted = next((at_new_sites(each) for each in comparators if each.role == "adapted"), None)
    return replace(sites, unseen=at_new_sites(comparators[0]), adapted=adapted)


def _exclusions(sample: Sample) -> tuple[Exclusion, ...]:
    censored = tuple(sample.patients[row] for row in np.setdiff1d(sample.first_rows, analysed_rows(sample)))
    if not (censored and sample.follow_up):
        return sample.exclusions
    reason = f"had no event and under {sample.follow_up.horizon:g} years of follow-up"
    return (*sample.exclusions, Exclusion(reason, censored))


def _survival(
    sample: Sample,
    comparators: Sequence[Comparator],
    folds: Indices | None,
    variables: Sequence[Variable],
    split: Split | None,
) -> Survival | None:
    if sample.follow_up is None:
        return None
    rows = sample.first_rows
    follow_up = sample.follow_up.of_rows(sample.rows[rows])
    final, *rivals = (_comparator_of(comparator, rows) for comparator in comparators)
    survival = Survival(
        horizon_years=follow_up.horizon,
        years=follow_up.years,
        died=follow_up.died,
        held_out=final.held_out,
        folds=_folds_of(folds, rows),
        variables=variables_of(variables, rows),
        at_years=final.at_years,
        split={each.name: each.split for each in (final, *rivals) if each.split and each.role not in _UNSPLIT},
        signature_alone=next((rival.held_out for rival in rivals if rival.role == "signature"), None),
    )
    sites = site_index(sample)
    if sites is not None:
        survival = replace(survival, sites=sites[rows])
    if split:
        survival = replace(survival, split_test=split.test[rows])
    return survival
