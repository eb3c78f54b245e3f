"""What cross-validation found out about the final model's signature."""

from collections import Counter
from dataclasses import replace

import numpy as np

from rectal_radiomics.models.model import Model
from rectal_radiomics.training.data.study_data import StudyData
from rectal_radiomics.training.evaluation.assembly import analysed_rows
from rectal_radiomics.training.evaluation.results import Signature
from rectal_radiomics.training.evaluation.trial import Trial
from rectal_radiomics.training.fitting.learner import FittedModel
from rectal_radiomics.training.statistics.arrays import Floats
from rectal_radiomics.training.steps.screens import Reliability


def held_out_scores(trial: Trial) -> Floats:
    """Each row's mean score from the fits that never saw it, in the units of the final signature."""
    final = _scores(trial.whole.detail[0])
    standard = trial.held_out(lambda fit: _standard_scores(fit.detail[0])).mean(axis=0)
    return final.mean() + standard * (final.std() or 1)


def signature_results(data: StudyData, model: Model, trial: Trial) -> Signature:
    rows, final = analysed_rows(data.sample), trial.whole.detail[0]
    assert final.signature is not None
    chosen: Counter[int] = Counter()
    for fit in trial.fold_fits:
        if fit.detail[0].signature:
            chosen.update(fit.detail[0].signature.columns.tolist())
    positions = [data.columns.index(column) for column in model.feature_columns]
    # Without a second reading the ICC step did nothing.
    funnel = [(step, left) for step, left in final.signature.funnel if data.retests or step != Reliability.title]
    signature = Signature(
        columns=model.feature_columns,
        values=final.harmonised_features()[np.ix_(rows, np.array(positions, dtype=int))],
        held_out_score=held_out_scores(trial)[rows],
        funnel=tuple(funnel),
        stability={data.columns[position]: chosen[position] / len(trial.fold_fits) for position in positions},
        path=final.signature.path,
        icc=final.signature.icc,
    )
    if trial.in_split:
        signature = replace(signature, split_score=_scores(trial.in_split.detail[0])[rows])
    return signature


def _scores(fitted: FittedModel) -> Floats:
    assert fitted.scores is not None
    return fitted.scores


def _standard_scores(fitted: FittedModel) -> Floats:
    """Each fit's signature has its own offset and spread, which this takes out."""
    scores = _scores(fitted)
    seen = scores[fitted.training.rows]
    if not np.ptp(seen):
        return np.zeros(len(scores))
    return (scores - seen.mean()) / seen.std()
