"""The final model against each other one, and the AUCs of every pair."""

from collections.abc import Iterator
from itertools import combinations

from rectal_radiomics.reports.study.parts import Part, Row, Table
from rectal_radiomics.reports.study.views import auc_gain, called_high
from rectal_radiomics.reports.study.wording import NOT_DEFINED, p_value, with_interval
from rectal_radiomics.training.evaluation.results import Comparator, StudyResult
from rectal_radiomics.training.statistics.classification import mcnemar, nri


def parts(result: StudyResult) -> Iterator[Part]:
    others = result.comparators[1:]
    if not others:
        return
    yield Table(
        f"“{result.final.name}” against each other model",
        (
            "Against",
            "Gain in AUC (95% CI)",
            "p",
            "NRI (95% CI)",
            "p",
            "McNemar p, sensitivity",
            "McNemar p, specificity",
        ),
        [_against(result, other) for other in others],
        "Gains in AUC have DeLong's test. "
        "The net reclassification improvement (NRI) counts moves between the high and the low group. "
        "No p is adjusted for the number of comparisons.",
    )
    if len(others) > 1:
        yield _every_pair(result)


def _against(result: StudyResult, other: Comparator) -> Row:
    y, final = result.outcome, result.final.held_out
    gain = auc_gain(result, result.final, other)
    cells = [other.name, with_interval(gain, 3, signed=True), p_value(gain.p)]
    new, old = called_high(final), called_high(other.held_out)
    if new is None or old is None:
        return Row(cells + [NOT_DEFINED] * 4)
    moves = nri(y, new, old, result.folds)
    tests = [p_value(mcnemar(y[group], new[:, group], old[:, group])) for group in (y, ~y)]
    return Row([*cells, with_interval(moves, signed=True), p_value(moves.p), *tests])


def _every_pair(result: StudyResult) -> Table:
    models = result.comparators
    rows = [[f"{number}. {model.name}"] for number, model in enumerate(models, 1)]
    for (_, first), (index, second) in combinations(enumerate(models), 2):
        rows[index].append(p_value(auc_gain(result, first, second).p))
    headers = ("Model", *map(str, range(1, len(models))))
    return Table("DeLong's p for every pair of models", headers, [Row(cells) for cells in rows])
