"""How closed testing chose the update."""

from collections.abc import Iterator

from rectal_radiomics.reports.study.parts import Paragraph, Part, Row, Table
from rectal_radiomics.reports.study.wording import decimal, p_value
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.evaluation.results import StudyResult


def parts(result: StudyResult) -> Iterator[Part]:
    tuning = result.tuning
    if tuning is None:
        return
    text = f"The update chosen was: {tuning.update}."
    if tuning.supplied:
        text += f" This cohort supplied what the source leaves out: {listed(tuning.supplied)}."
    if choices := [f"{update} ({count})" for update, count in tuning.fold_updates.items() if count]:
        text += f" Repeating the choice in {sum(tuning.fold_updates.values())} validation fits gave {listed(choices)}."
    yield Paragraph(text)
    if tuning.tests:
        rows = [
            Row((t.update, decimal(t.chi_square), str(t.degrees_of_freedom), p_value(t.p_value), "✓" * t.chosen))
            for t in tuning.tests
        ]
        if not any(test.chosen for test in tuning.tests):
            rows.append(Row((tuning.update, "", "", "", "✓")))
        yield Table(
            "Closed testing",
            ("Update", "χ² against a full refit", "Degrees of freedom", "p", "Chosen"),
            rows,
            "The first update that is not significantly worse than a full refit (p ≥ 0.05) is kept.",
        )
