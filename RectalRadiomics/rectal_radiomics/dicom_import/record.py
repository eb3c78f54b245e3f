"""The record of an import, as plain text."""

from collections.abc import Iterator, Sequence

from rectal_radiomics.dicom_import.outcome import Line, Outcome
from rectal_radiomics.wording import counted


def record_text(outcomes: Sequence[Outcome], problems: Sequence[str], not_dicom: int) -> str:
    questions = [question for outcome in outcomes for question in outcome.all_questions]
    text = ["What import chose, what it passed over, and why. Please review it before extracting."]
    text += [f"Ignored as not DICOM: {counted(not_dicom, 'file')}."] if not_dicom else []
    for title, entries in (("Problems", problems), ("For you to decide", questions)):
        if entries:
            text += ["", title, "=" * len(title), *(f"- {entry}" for entry in entries)]
    for outcome in outcomes:
        text += ["", outcome.patient, "=" * len(outcome.patient)]
        for each in outcome.examinations:
            text += [
                f"{each.visit or 'no visit'}: {each.date or 'undated'}, study {each.study_uid}",
                *_table(each.lines),
            ]
        text += ["other files:", *_table(outcome.lines)] if outcome.lines else []
    return "\n".join(text) + "\n"


def _table(lines: Sequence[Line]) -> Iterator[str]:
    width = max((len(line.description) for line in lines), default=0)
    digits = max((len(str(line.number)) for line in lines), default=0)
    for line in sorted(set(lines), key=lambda line: (not line.role, line)):
        yield f"  {line.role or 'passed over':<11} {line.number:>{digits}}  {line.description:<{width}}  {line.detail}"
