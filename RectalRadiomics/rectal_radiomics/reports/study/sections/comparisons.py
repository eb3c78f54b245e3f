"""The final model against each other one, and the AUCs of every pair."""

from collections.abc import Iterator, Mapping
from functools import partial

from rectal_radiomics.reports.study.figures.radar import radar_chart
from rectal_radiomics.reports.study.parts import Figure, Part, Row, Table
from rectal_radiomics.reports.study.sections.performance import leading_models
from rectal_radiomics.reports.study.wording import NOT_DEFINED, measurement, p_value, with_interval
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.training.evaluation.scored import Scored
from rectal_radiomics.training.statistics.classification import mcnemar, nri
from rectal_radiomics.training.statistics.discrimination import CHANCE

_HEADERS = ("Gain in AUC (95% CI)", "p", "NRI (95% CI)", "p", "McNemar p, sensitivity", "McNemar p, specificity")


def parts(result: StudyResult) -> Iterator[Part]:
    models = result.main_scores
    if len(models) > 1:
        yield against_each("comparisons", f"“{result.final.name}” against each other model", models)
    if len(models) > 2:
        yield every_pair("delong", "DeLong's p for every pair of models", models)
    yield from radar("radar", "Each model's AUC, and its performance at its cut-off.", leading_models(result))
    rows = []
    for comparator in result.main_comparators:
        if comparator.role == "other" and comparator.weights:
            rows.append(Row((comparator.name,)))
            for column, weight in zip(comparator.columns, comparator.weights, strict=True):
                rows.append(Row((column, measurement(weight, 4)), indented=True))
    if rows:
        caption = "The other models' features, fitted on all patients"
        yield Table("rival-signatures", caption, ("Feature", "Weight"), rows, "Weights are of the scaled features.")


def against_each(name: str, caption: str, models: Mapping[str, Scored]) -> Table:
    """The first model against the others."""
    (_, final), *rivals = models.items()
    return Table(
        name,
        caption,
        ("Against", *_HEADERS),
        [Row((rival, *_against(final, scored))) for rival, scored in rivals],
        "Gains in AUC have DeLong's test; a comparator below 0.5 counts as 0.5. The net reclassification improvement "
        "(NRI) counts moves between the high and the low group. No p is adjusted for the number of comparisons.",
    )


def every_pair(name: str, caption: str, models: Mapping[str, Scored]) -> Table:
    scores = list(models.values())
    rows = []
    for index, (model, scored) in enumerate(models.items()):
        tests = [_difference_p(earlier, scored) for earlier in scores[:index]]
        rows.append(Row((f"{index + 1}. {model}", *tests)))
    return Table(name, caption, ("Model", *map(str, range(1, len(models)))), rows, "An AUC below 0.5 counts as 0.5.")


def radar(name: str, caption: str, models: Mapping[str, Scored]) -> Iterator[Figure]:
    spokes = {}
    for model, scored in models.items():
        if scored.has_cutoff:
            shares = scored.classification
            spokes[model] = {
                "AUC": scored.auc.value,
                "Sensitivity": shares.sensitivity.value,
                "Specificity": shares.specificity.value,
                "Accuracy": shares.accuracy.value,
                "F1": shares.f1,
            }
    if spokes:
        yield Figure(name, partial(radar_chart, spokes), caption)


def _difference_p(first: Scored, second: Scored) -> str:
    worse, better = sorted((first, second), key=lambda scored: scored.auc.value)
    if better.auc.value < CHANCE:
        return NOT_DEFINED
    return p_value(better.gain_over(worse).p)


def _against(final: Scored, rival: Scored) -> list[str]:
    gain = final.gain_over(rival)
    cells = [with_interval(gain, 3, signed=True), p_value(gain.p)]
    if not (final.has_cutoff and rival.has_cutoff):
        return cells + [NOT_DEFINED] * 4
    y, new, old = final.outcome, final.called_high, rival.called_high
    moves = nri(y, new, old, final.folds)
    tests = [p_value(mcnemar(y[group], new[:, group], old[:, group])) for group in (y, ~y)]
    return [*cells, with_interval(moves, signed=True), p_value(moves.p), *tests]
