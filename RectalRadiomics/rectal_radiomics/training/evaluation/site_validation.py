"""Holding each site out in turn, and asking how well the features give a patient's site away."""

from dataclasses import replace

import numpy as np
from sklearn import config_context
from threadpoolctl import threadpool_limits

from rectal_radiomics.models.scorer import Predictions
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.evaluation.assembly import analysed_rows, predictions_of, site_index
from rectal_radiomics.training.evaluation.results import SiteDetection, StudySites
from rectal_radiomics.training.evaluation.trial import Trainer, Trial
from rectal_radiomics.training.fitting.learner import FittedModel
from rectal_radiomics.training.fitting.training import Training
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.discrimination import auc
from rectal_radiomics.training.statistics.weights import standardise

_MOST_FITS = 10
_MOST_FEATURES = 200
_TREES = 30
_FEWEST_TO_DETECT = 5


def validate_sites(sites: StudySites, trainer: Trainer, trial: Trial) -> StudySites:
    """The study's sites, with what the final model does at each when it has never seen it."""
    sample, final = trainer.data.sample, trial.whole.detail[0]
    index = site_index(sample)
    if index is None:
        return sites
    unseen, adapted = (Predictions(*np.full((2, len(index)), np.nan)) for _ in range(2))
    learner, batches = trainer.learner(), _batches(index)
    with threadpool_limits(1):
        for done, left_out in enumerate(batches):
            trainer.progress("Holding out each site", done, len(batches))
            if min(sample.counts(~left_out)) < FEWEST_OF_AN_OUTCOME:
                continue
            (fitted,) = learner.fit([final.plan], Training.of(sample, ~left_out))
            _fill(unseen, fitted, left_out)
            _fill(adapted, fitted.adapted(), left_out)
        trainer.progress("Holding out each site", len(batches), len(batches))
        rows = analysed_rows(sample)
        sites = replace(sites, unseen=predictions_of(unseen, rows))
        if final.uses_signature:
            sites = replace(sites, adapted=predictions_of(adapted, rows))
        return replace(sites, detection=_detection(trial, index, trainer.seed))


def _batches(index: Indices) -> list[Flags]:
    """Each site alone; of many, the smaller ones go out several at a time."""
    sizes = np.bincount(index)
    batch_of_site, filled = np.zeros(len(sizes), dtype=int), np.zeros(min(len(sizes), _MOST_FITS))
    for site in np.argsort(-sizes, kind="stable"):
        batch_of_site[site] = filled.argmin()
        filled[batch_of_site[site]] += sizes[site]
    return [batch_of_site[index] == batch for batch in range(len(filled))]


def _fill(predictions: Predictions, fitted: FittedModel, rows: Flags) -> None:
    found = fitted.predict()
    predictions.probability[rows] = found.probability[rows]
    predictions.cutoff[rows] = found.cutoff[rows]


def _detection(trial: Trial, index: Indices, seed: int) -> SiteDetection | None:
    """In the folds of the first repeat, each with the harmonisation that it learned."""
    final, rows = trial.whole.detail[0], np.bincount(index)[index] >= _FEWEST_TO_DETECT
    index, folds = index[rows], trial.folds[0, rows]
    if not final.data.columns or len(set(index)) < 2:
        return None
    columns = np.random.default_rng(seed).permutation(len(final.data.columns))[:_MOST_FEATURES]
    cells = np.ix_(np.flatnonzero(rows), columns)
    fits = [fit.detail[0] for fit in trial.in_folds[0]]
    raw = _site_auc([final.data.x[cells]] * len(fits), index, folds, seed)
    if np.isnan(raw):
        return None
    if not final.harmonised:
        return SiteDetection(raw, None)
    return SiteDetection(raw, _site_auc([fit.harmonised_features()[cells] for fit in fits], index, folds, seed))


def _site_auc(features_by_fold: list[Floats], index: Indices, folds: Indices, seed: int) -> float:
    """Trees can also find what ComBat leaves behind, such as a site's own correlations between features."""
    from sklearn.tree import ExtraTreeRegressor

    # Least squares on indicators splits as Gini does. A forest would spend five times as long checking its input.
    indicators = np.eye(index.max() + 1)[index]
    votes = np.zeros(indicators.shape)
    tree = ExtraTreeRegressor(min_samples_leaf=2, max_features="sqrt", random_state=np.random.RandomState(seed))
    for fold, x in enumerate(features_by_fold):
        x = standardise(np.nan_to_num(x), np.ones(len(x))).values.astype(np.float32)
        left_out = folds == fold
        if left_out.all() or not left_out.any():
            continue
        with config_context(skip_parameter_validation=True):
            for _ in range(_TREES):
                tree.fit(x[~left_out], indicators[~left_out], check_input=False)
                votes[left_out] += tree.predict(x[left_out], check_input=False)
    areas = np.array([auc(index == site, votes[:, site], folds) for site in range(index.max() + 1)])
    known = ~np.isnan(areas)
    if not known.any():
        return np.nan
    return float(np.average(areas[known], weights=np.bincount(index)[known]))
