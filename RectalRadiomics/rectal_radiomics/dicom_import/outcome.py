"""What became of one patient's files."""

from dataclasses import dataclass, field, replace

from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.acquisition import Acquisition


@dataclass(frozen=True, order=True)
class Line:
    """One series in the record."""

    number: int
    description: str
    role: str
    """Its column in the table; with a question mark if the user must decide; empty if it was passed over."""
    detail: str


@dataclass
class Sorted:
    """One examination."""

    date: str
    study_uid: str
    visit: str = ""
    cells: dict[str, str] = field(default_factory=dict)
    acquisitions: dict[str, Acquisition] = field(default_factory=dict)
    """By role."""
    lines: list[Line] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


@dataclass
class Outcome:
    patient: str
    examinations: list[Sorted] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    """Series that belong to none of the examinations."""
    findings: list[Finding] = field(default_factory=list)

    def all_findings(self) -> list[Finding]:
        """The patient's own and each examination's, with whom they are about."""
        findings = list(self.findings)
        for examination in self.examinations:
            for finding in examination.findings:
                if examination.visit:
                    findings.append(replace(finding, visit=examination.visit))
                else:
                    when = examination.date or "an unknown date"
                    findings.append(replace(finding, cause=f"in the examination of {when}, {finding.cause}"))
        return [replace(finding, patient=self.patient) for finding in findings]


def problem(kind: str, cause: str, remedy: str) -> Finding:
    """Something that could not be imported."""
    return Finding(kind, "error", cause, remedy)


def question(kind: str, cause: str, remedy: str) -> Finding:
    """A choice that is left to the user."""
    return Finding(kind, "warning", cause, remedy)
