"""A study's figures, for programs to read."""

import math
from dataclasses import asdict
from typing import Any

from rectal_radiomics.training.evaluation.results import Comparator, StudyResult
from rectal_radiomics.training.statistics.calibration import brier, calibration
from rectal_radiomics.training.statistics.discrimination import auc, auc_interval
from rectal_radiomics.training.statistics.survival import concordance


def study_metrics(result: StudyResult) -> dict[str, Any]:
    """The content of metrics.json, with None for whatever is undefined."""
    y, probability, settings = result.outcome, result.final.held_out.probability, result.settings
    models = [_model_metrics(result, model) for model in result.comparators]
    fit = calibration(y, probability, result.folds, result.weights)
    metrics = {
        **{key: models[0][key] for key in ("auc", "auc_interval", "brier")},
        "calibration_slope": fit.slope.value,
        "calibration_intercept": fit.intercept.value,
        "kind": result.kind,
        "model": result.model.name,
        "status": result.model.status,
        "outcome": result.model.outcome,
        "synthetic": result.synthetic,
        "patients": len(y),
        "events": int(y.sum()),
        "recipe": settings.recipe,
        "seed": settings.seed,
        "folds": settings.folds,
        "repeats": settings.repeats,
        "models": models,
        "excluded": [asdict(group) for group in result.exclusions],
        "unmatched": result.unmatched,
        "notes": result.notes,
    }
    if survival := result.survival:
        index = concordance(survival.years, survival.died, -survival.held_out.probability, survival.folds)
        metrics |= {"horizon_years": survival.horizon_years, "c_index": index.value}
    if result.split:
        metrics["split"] = {"description": result.split.description, "test_patients": int(result.split.test.sum())}
    if result.tuning:
        metrics["tuning"] = asdict(result.tuning)
    return _without_nan(metrics)


def _model_metrics(result: StudyResult, model: Comparator) -> dict[str, Any]:
    y, estimate = result.outcome, auc_interval(result.outcome, model.held_out.probability, result.folds, result.weights)
    metrics = {
        "name": model.name,
        "role": model.role,
        "auc": estimate.value,
        "auc_interval": [estimate.low, estimate.high],
        "brier": brier(y, model.held_out.probability, result.weights),
        "features": len(model.columns),
    }
    if model.apparent:
        metrics["apparent_auc"] = auc(y, model.apparent.probability, None, result.weights)
    if result.split and model.split:
        test = result.split.test
        metrics["split_auc"] = auc(y[test], model.split.probability[test], None, result.weights[test])
    return metrics


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
