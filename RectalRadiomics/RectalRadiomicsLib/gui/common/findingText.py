"""A finding in the module's words, which name its buttons where the shell names a table's columns."""

from rectal_radiomics.errors import cause_and_remedy
from rectal_radiomics.findings import Finding


def canAlign(finding: Finding) -> bool:
    """Whether it is about an image that lies off the T2w image."""
    return finding.kind == "misaligned" and finding.acceptable and bool(finding.sequence) and not finding.accepted


def findingText(finding: Finding) -> str:
    if finding.accepted:
        return f"Accepted: {finding.cause.rstrip('.')}."
    if canAlign(finding):
        return cause_and_remedy(finding.cause, "look at it beside the T2w, and align it if the patient has moved.")
    if finding.withholds:
        return f"{cause_and_remedy(finding.cause, finding.remedy)} Until then, its features are left out."
    return cause_and_remedy(finding.cause, finding.remedy)
