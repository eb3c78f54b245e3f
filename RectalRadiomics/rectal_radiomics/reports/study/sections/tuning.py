"""How closed testing chose the update."""

from collections.abc import Iterator

from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import decimal, p_value
from rectal_radiomics.training.evaluation.results import StudyResult
from rectal_radiomics.wording import listed


def parts(result: StudyResult) -> Iterator[Part]:
    tuning = result.tuning
    if tuning is None:
        return
    text = f"The update chosen was: {tuning.update}."
    if tuning.supplied:
        text += f" This cohort supplied what the source leaves out: {listed(tuning.supplied)}."
    choices = [f"{update} ({count})" for update, count in tuning.fold_updates.items() if count]
    if choices:
        text += f" Repeating the choice in {sum(tuning.fold_updates.values())} validation fits gave {listed(choices)}."
    yield Paragraph(text)
    if not tuning.tests:
        return
    rows = []
    for test in tuning.tests:
        cells = [test.update, decimal(test.chi_square), str(test.degrees_of_freedom), p_value(test.p_value)]
        if test.chosen:
            cells.append("✓")
        rows.append(Row(cells))
    if not any(test.chosen for test in tuning.tests):
        rows.append(Row((tuning.update, "", "", "", "✓")))
    yield Table(
        "closed-testing",
        "Closed testing",
        ("Update", "χ² against a full refit", "Degrees of freedom", "p", "Chosen"),
        rows,
        "The first update that is not significantly worse than a full refit (p ≥ 0.05) is kept.",
    )
