"""What a command found out about a patient, as data."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NoReturn, Self

from rectal_radiomics.errors import InputError, cause_and_remedy
from rectal_radiomics.wording import capitalised

Severity = Literal["error", "warning", "note"]
Place = tuple[float, float, float]
"""A point in the patient, in millimetres towards left, posterior and head (LPS)."""


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a patient's data, or worth knowing about it.

    Attributes:
        kind: A short fixed name, such as ``misaligned``, for programs to tell findings apart by.
        severity: An ``error`` stops the patient; a ``warning`` needs a look; a ``note`` is as it should be.
        cause: What was found.
        remedy: What to do about it.
        patient: The patient's ID; empty where the finding is about no one patient.
        visit: ``pre``, ``mid`` or ``post``; empty where it is about no one visit.
        file: The file at fault.
        region: The contour that it is about, if any.
        sequence: The image that it is about, if any, as a cohort table names it.
        place: Where to look.
        acceptable: Whether someone who has looked may accept it. Damaged data is never acceptable.
        accepted: Whether someone has. It is then a note, and stays with the patient's results.
        withholds: Whether, until it is accepted, the features of its sequence at its visit are left out.
        drawing: For a finding about a contour, a few characters that change when the visit's contours do.
    """

    kind: str
    severity: Severity
    cause: str
    remedy: str = ""
    patient: str = ""
    visit: str = ""
    file: Path | None = None
    region: str = ""
    sequence: str = ""
    place: Place | None = None
    acceptable: bool = False
    accepted: bool = False
    withholds: bool = False
    drawing: str = ""

    @classmethod
    def from_error(cls, error: InputError, patient: str = "", visit: str = "") -> Self:
        return cls(error.kind, "error", error.cause, error.remedy, patient, visit, error.file)

    @property
    def key(self) -> str:
        """Tells it from the visit's other findings: ``stray:tumour``, for example."""
        return ":".join(filter(None, (self.kind, self.region, self.sequence)))

    @property
    def acceptance(self) -> str:
        """The key to store, such as ``stray:tumour#3f9a``, which lapses when the contours are drawn anew."""
        return "#".join(filter(None, (self.key, self.drawing)))

    def is_named_in(self, keys: Collection[str]) -> bool:
        """A key without its drawing stands for any drawing, and a kind alone for every key of that kind."""
        return any(name in keys for name in (self.acceptance, self.key, self.kind))

    @property
    def message(self) -> str:
        """The cause and the remedy."""
        return self.message_with(f"write {self.acceptance} in the column accept")

    def message_with(self, way_to_accept: str) -> str:
        if self.accepted:
            return f"{self.cause}. This was accepted."
        text = cause_and_remedy(self.cause, self.remedy)
        if self.withholds:
            text += " Until then, its features are left out."
        if self.acceptable and (self.severity == "error" or self.withholds):
            return f"{text} If it is right as it is, {way_to_accept}."
        return text

    @property
    def sentence(self) -> str:
        """The message, headed by whom it is about."""
        if not self.patient:
            return self.message
        if not self.visit:
            return f"Patient {self.patient}: {self.message}"
        return f"Patient {self.patient} ({self.visit}): {self.message}"


class Refusal(InputError):
    """A run in which every patient was stopped. It carries all their findings, so that each can be looked at."""

    findings: tuple[Finding, ...] = ()


def stops(findings: Iterable[Finding]) -> bool:
    """Whether these findings of one patient leave them without a result."""
    return any(finding.severity == "error" for finding in findings)


def errors_by_patient(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """The findings that stop each patient, in their order."""
    errors: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity == "error":
            errors.setdefault(finding.patient, []).append(finding)
    return errors


def problem_sentences(findings: Iterable[Finding]) -> tuple[str, ...]:
    """One line for each patient who was stopped, and one for each error that is about no patient."""
    lines = []
    for patient, errors in errors_by_patient(findings).items():
        if patient:
            first, *others = errors
            lines.append(" ".join([first.sentence, *(_after(first, other) for other in others)]))
        else:
            lines.extend(error.sentence for error in errors)
    return tuple(lines)


def _after(first: Finding, other: Finding) -> str:
    """As one more sentence about the same patient."""
    if other.visit and other.visit != first.visit:
        return f"At the {other.visit} visit: {other.message}"
    return capitalised(other.message)


def refuse_everyone(findings: Sequence[Finding]) -> NoReturn:
    """Refuse a run in which no patient succeeded."""
    first, *others = (errors[0] for errors in errors_by_patient(findings).values())
    text = problem_sentences(findings)[0]
    if any((other.kind, other.remedy or other.cause) != (first.kind, first.remedy or first.cause) for other in others):
        text += " Every other patient failed too; 'check' lists every cause."
    elif others:
        text += " Every other patient failed in this way."
    refusal = Refusal(text, kind=first.kind, file=first.file)
    refusal.findings = tuple(findings)
    raise refusal
