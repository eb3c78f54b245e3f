"""Small tables as people type them, and the answers to their questions."""

import pandas as pd
import pytest

from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.questions import OpenQuestions
from rectal_radiomics.tables.sheet import read_sheet


def read_table(source):
    return with_answers(read_sheet(source))


def typed(answers="", **columns):
    """A sheet from columns with a bar between their cells, and the text of an answers file."""
    frame = pd.DataFrame(
        {name: cells.split("|") if isinstance(cells, str) else cells for name, cells in columns.items()}
    )
    frame.insert(0, "patient", [f"P{row}" for row in range(len(frame))])
    frame.attrs["columns"] = answers
    return read_table(frame)


def offered(read, *arguments, **options):
    """The lines offered by the questions that this reading raises."""
    with pytest.raises(OpenQuestions) as refusal:
        read(*arguments, **options)
    lines = [choice.line for question in refusal.value.questions for choice in question.choices]
    assert all(line in str(refusal.value) for line in lines)
    return lines
