"""The features in the signature: how they were chosen, what they weigh, and how they behave."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rectal_radiomics.names import feature_column
from rectal_radiomics.reports.study.figures.features import correlation_map, feature_sources, violins
from rectal_radiomics.reports.study.figures.lasso import lasso_plot
from rectal_radiomics.reports.study.figures.waterfall import waterfall
from rectal_radiomics.reports.study.parts import Figure, Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.views import learned_signature
from rectal_radiomics.reports.study.wording import measurement, percent
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.evaluation.results import Signature, StudyResult

_FILTER_AND_CLASS = re.compile(r"([A-Za-z]+)[^_]*_(shape|firstorder|gl[a-z]+m|ngtdm|haralick)[^_]*_")
_MOST_IN_MAP = 15
_MOST_UNFOLDED = 25
_MOST_VIOLINS = 7


def parts(result: StudyResult) -> Iterator[Part]:
    signature = result.signature
    if signature is None:
        return
    if signature.funnel:
        rows = [Row((step, f"{left:,}")) for step, left in signature.funnel]
        yield Table("Selection of features on all patients", ("Step", "Features left"), rows)
    if signature.path is not None:
        caption = "The LASSO: its inner cross-validation with standard errors, and the path of each coefficient."
        yield Figure("lasso-path", lasso_plot(signature.path), f"{caption} The dashed line is the λ chosen.", wide=True)
    if not signature.columns:
        yield Paragraph("No signature entered the model.")
        return
    yield _weights(result, signature)
    y, labels = result.outcome, result.outcome_labels
    unseen = ", from fits that never saw that patient" * learned_signature(result)
    yield Figure(
        "waterfall", waterfall(signature.held_out_score, y, labels), f"Each patient's score{unseen}.", wide=True
    )
    features = [Variable(column, signature.values[:, index]) for index, column in enumerate(signature.columns)]
    chosen = " The features were chosen on these patients, so their differences are overstated."
    yield Figure(
        "violin",
        violins(
            Variable(result.model.signatures[0].label, signature.held_out_score), features[:_MOST_VIOLINS], y, labels
        ),
        "The score and its leading features by outcome, with medians and quartiles. F1, F2 and so on are numbered "
        "as in the table." + chosen * learned_signature(result),
        wide=True,
    )
    ordered = [v for v in result.clinical if len(v.levels) <= 2 or all(name[-1:].isdigit() for name in v.levels)]
    if len(features) + len(ordered) > 1:
        svg = correlation_map(features[:_MOST_IN_MAP], ordered[:_MOST_IN_MAP])
        caption = "Spearman correlation among the leading features" + " and the clinical values" * bool(ordered)
        yield Figure("correlation", svg, f"{caption}.", wide=True)
    if sources := _sources(signature.columns):
        yield Figure("feature-sources", feature_sources(sources), "The signature's features by source.", wide=True)


def _sources(columns: Sequence[str]) -> dict[str, Counter[str]]:
    """As far as the names tell: ours give all four, and pyradiomics' own the last two."""
    sources: dict[str, Counter[str]] = defaultdict(Counter)
    for column in columns:
        if ours := feature_column(column):
            sources["Visit and region"][f"{ours.visit} {ours.region}"] += 1
            sources["Sequence"][ours.sequence] += 1
        if named := _FILTER_AND_CLASS.search(column):
            sources["Filter"][named[1]] += 1
            sources["Class"][named[2]] += 1
    return sources


def _weights(result: StudyResult, signature: Signature) -> Table:
    features = {feature.column: feature for term in result.model.signatures for feature in term.features}
    headers = ["Feature", "Weight", "Centre", "Scale", *["Also chosen in"] * bool(signature.stability)]
    rows = []
    for number, column in enumerate(signature.columns, 1):
        feature = features.get(column)
        numbers = (feature.weight, feature.centre, feature.scale) if feature else (None,) * 3
        stability = [percent(signature.stability[column])] if column in signature.stability else []
        rows.append(Row((f"F{number}: {column}", *map(measurement, numbers), *stability)))
    intercepts = [measurement(term.intercept) for term in result.model.signatures]
    note = f"The score is {' and '.join(intercepts) or 'its intercept'} plus each weight × (value − centre) / scale."
    if any(feature.curve for feature in features.values()):
        note += " Each value first passes through the curve that the model file holds for it."
    if signature.stability:
        note += " The last column is the share of validation fits that chose the feature too."
    return Table("The signature's features", headers, rows, note, folded=len(rows) > _MOST_UNFOLDED)
