"""The features in the signature: how they were chosen, what they weigh, and how they behave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from rectal_radiomics.names import feature_column
from rectal_radiomics.reports.study.figures.features import correlation_map, feature_sources, feature_weights
from rectal_radiomics.reports.study.figures.lasso import lasso_plot
from rectal_radiomics.reports.study.figures.violins import violins
from rectal_radiomics.reports.study.figures.waterfall import waterfall
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.sections.formula import MOST_IN_FORMULA, formula, is_plain, weight_table
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import Signature, StudyResult

_FILTER_AND_CLASS = re.compile(r"([A-Za-z]+)[^_]*_(shape|firstorder|gl[a-z]+m|ngtdm|haralick)[^_]*_")
_MOST_IN_MAP = 15
_MOST_VIOLINS = 7


def parts(result: StudyResult) -> Iterator[Part]:
    signature = result.signature
    if signature is None:
        return
    if signature.funnel:
        rows = [Row((step, f"{left:,}")) for step, left in signature.funnel]
        yield Table("selection", "Selection of features on all patients", ("Step", "Features left"), rows)
    if signature.path is not None:
        caption = "The LASSO: its inner cross-validation with standard errors, and the path of each coefficient. "
        caption += "The dashed line is the λ chosen."
        yield Figure("lasso-path", partial(lasso_plot, signature.path), caption, wide=True)
    if not signature.columns:
        yield Paragraph("No signature entered the model.")
        return
    yield from _weights(result, signature)
    yield from _by_outcome(result, signature)
    yield from _correlations(result, signature)
    sources = _sources(signature.columns)
    if sources:
        caption = "The signature's features by source."
        yield Figure("feature-sources", partial(feature_sources, sources), caption, wide=True)


def _weights(result: StudyResult, signature: Signature) -> Iterator[Part]:
    term, *others = result.model.signatures
    if is_plain(term) and len(term.features) <= MOST_IN_FORMULA:
        yield formula(term)
    yield weight_table("signature", "The signature's features", term, signature.stability)
    for number, other in enumerate(others, 2):
        yield weight_table(f"signature-{number}", f"The features of {other.label}", other, {})
    if result.learned_signature:
        leading = term.features[:_MOST_IN_MAP]
        draw = partial(feature_weights, [each.column for each in leading], [each.weight for each in leading])
        yield Figure("feature-weights", draw, "The weights of the leading features.", wide=True)


def _by_outcome(result: StudyResult, signature: Signature) -> Iterator[Part]:
    score = signature.held_out_score
    caption = "Each patient's score."
    remark = "F1, F2 and so on are numbered as in the table."
    if result.learned_signature:
        caption = "Each patient's score, from fits that never saw that patient."
        remark += " The features were chosen on these patients, so their differences are overstated."
    yield Figure("waterfall", partial(waterfall, score, result.outcome, result.outcome_labels), caption, wide=True)

    panels = {result.model.signatures[0].label: score}
    for number, values in enumerate(signature.values.T[:_MOST_VIOLINS], 1):
        panels[f"F{number}"] = values
    groupings = {"violin": Variable("outcome", result.outcome.astype(float), result.outcome_labels)}
    if result.grade:
        groupings["violin-grade"] = result.grade
    for name, groups in groupings.items():
        caption = f"The score and its leading features by {groups.name}, with medians and quartiles. {remark}"
        yield Figure(name, partial(violins, panels, groups), caption, wide=True)


def _correlations(result: StudyResult, signature: Signature) -> Iterator[Part]:
    leading = signature.columns[:_MOST_IN_MAP]
    features = [Variable(column, signature.values[:, index]) for index, column in enumerate(leading)]
    clinical = [variable for variable in result.clinical if _has_order(variable)][:_MOST_IN_MAP]
    caption = "Spearman correlation among the leading features."
    if clinical:
        caption = "Spearman correlation among the leading features and the clinical values."
    if len(features) + len(clinical) > 1:
        yield Figure("correlation", partial(correlation_map, features, clinical), caption, wide=True)


def _has_order(variable: Variable) -> bool:
    return len(variable.levels) <= 2 or all(name[-1:].isdigit() for name in variable.levels)


def _sources(columns: Sequence[str]) -> dict[str, Counter[str]]:
    """As far as the names tell: ours give all four, and pyradiomics' own the last two."""
    sources: dict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        ours, named = feature_column(column), _FILTER_AND_CLASS.search(column)
        if ours:
            sources["Visit and region"][f"{ours.visit} {ours.region}"] += 1
            sources["Sequence"][ours.sequence] += 1
        if named:
            sources["Filter"][named[1]] += 1
            sources["Class"][named[2]] += 1
    return sources
