"""What a command prints of the findings that stopped nobody."""

from collections.abc import Sequence

from rectal_radiomics.findings import Finding
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.wording import counted

_MOST_SHOWN = 10


def sheet_findings(sheet: Sheet) -> list[Finding]:
    """What reading a table had to say, such as that a row was taken for a total."""
    return [Finding("table", "warning", note) for note in sheet.notes]


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    """The warnings and the accepted findings, the first few of each."""
    warnings = [finding for finding in findings if finding.severity == "warning"]
    accepted = [finding for finding in findings if finding.accepted]
    return [*_listed(warnings, "warning"), *_listed(accepted, "accepted finding")]


def _listed(findings: Sequence[Finding], noun: str) -> list[str]:
    if not findings:
        return []
    lines = [f"{counted(len(findings), noun)}:", *(f"  {finding.sentence}" for finding in findings[:_MOST_SHOWN])]
    if len(findings) > _MOST_SHOWN:
        lines.append(f"  and {len(findings) - _MOST_SHOWN} more")
    return lines
