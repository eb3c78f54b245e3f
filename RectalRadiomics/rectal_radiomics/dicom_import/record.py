"""The record of an import, as plain text."""

from collections.abc import Iterator, Sequence

from rectal_radiomics.dicom_import.outcome import Line, Outcome
from rectal_radiomics.findings import Finding
from rectal_radiomics.wording import counted

_SECTIONS = {"error": "Problems", "warning": "For you to decide"}


def record_text(outcomes: Sequence[Outcome], findings: Sequence[Finding], not_dicom: int) -> str:
    text = ["What import chose, what it passed over, and why. Please review it before extracting."]
    if not_dicom:
        text.append(f"Ignored as not DICOM: {counted(not_dicom, 'file')}.")
    for severity, title in _SECTIONS.items():
        entries = [f"- {finding.sentence}" for finding in findings if finding.severity == severity]
        if entries:
            text += [*_heading(title), *entries]
    for outcome in outcomes:
        text += _heading(outcome.patient)
        for each in outcome.examinations:
            text.append(f"{each.visit or 'no visit'}: {each.date or 'undated'}, study {each.study_uid}")
            text += _table(each.lines)
        if outcome.lines:
            text += ["other files:", *_table(outcome.lines)]
    return "\n".join(text) + "\n"


def _heading(title: str) -> list[str]:
    return ["", title, "=" * len(title)]


def _table(lines: Sequence[Line]) -> Iterator[str]:
    width = max((len(line.description) for line in lines), default=0)
    digits = max((len(str(line.number)) for line in lines), default=0)
    for line in sorted(set(lines), key=lambda line: (not line.role, line)):
        yield f"  {line.role or 'passed over':<11} {line.number:>{digits}}  {line.description:<{width}}  {line.detail}"
