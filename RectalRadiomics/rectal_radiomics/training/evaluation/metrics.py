"""A study's figures, for programs to read."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from rectal_radiomics.training.evaluation.results import Comparator, StudyResult, StudySites
from rectal_radiomics.training.evaluation.site_results import listed_sites
from rectal_radiomics.training.evaluation.survival_results import c_index, over_time
from rectal_radiomics.training.evaluation.verdicts import Verdict


def study_metrics(result: StudyResult, verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """The content of metrics.json, with None for whatever is undefined."""
    final, settings = result.held_out(result.final), result.settings
    models = [_model_metrics(result, model) for model in result.comparators]
    metrics = {
        **{key: models[0][key] for key in ("auc", "auc_interval", "brier")},
        "calibration_slope": final.calibration.slope.value,
        "calibration_intercept": final.calibration.intercept.value,
        "kind": result.kind,
        "model": result.model.name,
        "status": result.model.status,
        "outcome": result.model.outcome,
        "moment": result.moment,
        "synthetic": result.synthetic,
        "patients": final.patients,
        "events": final.events,
        "recipe": settings.recipe,
        "seed": settings.seed,
        "folds": settings.folds,
        "repeats": settings.repeats,
        "verdicts": [asdict(verdict) for verdict in verdicts],
        "models": models,
        "excluded": [asdict(group) for group in result.exclusions],
        "unmatched": result.unmatched,
        "notes": result.notes,
    }
    if result.survival:
        metrics["horizon_years"] = result.survival.horizon_years
        metrics["c_index"] = c_index(result.survival).value
        metrics["over_time"] = [
            {"years": years, "auc": scored.auc.value, "brier": scored.brier}
            for years, scored in over_time(result.survival).items()
        ]
    if result.split:
        metrics["split"] = {"description": result.split.description, "test_patients": int(result.split.test.sum())}
    if result.tuning:
        metrics["tuning"] = asdict(result.tuning)
    if result.sites and result.site_index is not None:
        metrics["sites"] = _site_metrics(result, result.sites)
    return _without_nan(metrics)


def patient_table(result: StudyResult) -> pd.DataFrame:
    """The content of predictions.csv."""
    final = result.final
    table = pd.DataFrame({"patient": result.patients, "outcome": result.outcome.astype(int)})
    table["probability"] = (final.apparent or final.held_out).probability.ravel()
    if final.apparent:
        table["held_out_probability"] = final.held_out.probability.mean(axis=0)
    if result.sites and result.site_index is not None:
        table["site"] = [result.sites.names[site] for site in result.sites.index]
    return table


def _model_metrics(result: StudyResult, model: Comparator) -> dict[str, Any]:
    scored = result.held_out(model)
    metrics = {
        "name": model.name,
        "role": model.role,
        "auc": scored.auc.value,
        "auc_interval": [scored.auc.low, scored.auc.high],
        "brier": scored.brier,
        "features": len(model.columns),
    }
    if scored.sites is not None:
        metrics["auc_across_sites"] = scored.across_sites().auc.value
    if model.apparent:
        metrics["apparent_auc"] = result.of_one_fit(model.apparent).auc.value
    if result.split and model.split:
        metrics["split_auc"] = result.of_one_fit(model.split).among(result.split.test).auc.value
    return metrics


def _site_metrics(result: StudyResult, sites: StudySites) -> list[dict[str, Any]]:
    entries = []
    for name, members in listed_sites(sites).items():
        scored = result.held_out(result.final).among(members)
        entry = {"name": name, "patients": scored.patients, "events": scored.events, "auc": scored.auc.value}
        for key, predictions in (("unseen_auc", sites.unseen), ("adapted_auc", sites.adapted)):
            if predictions:
                entry[key] = result.of_one_fit(predictions).among(members).auc.value
        entries.append(entry)
    return entries


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
