"""What every verb returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from rectal_radiomics.findings import Finding, errors_by_patient, problem_sentences


@dataclass(frozen=True)
class Result(ABC):
    """Plain typed data, so that it can be sent from a worker as JSON. Sentences and DataFrames are properties.

    Attributes:
        findings: All that the command found out about its patients.
    """

    findings: tuple[Finding, ...] = field(default=(), kw_only=True)

    __pydantic_config__ = {"ser_json_inf_nan": "constants"}  # noqa: RUF012

    @property
    @abstractmethod
    def summary(self) -> str:
        """The text that the command prints."""

    @property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each patient who failed."""
        return problem_sentences(self.findings)

    @property
    def set_aside(self) -> tuple[Finding, ...]:
        """Where the user's own files are that stood in the way of the results."""
        return tuple(finding for finding in self.findings if finding.kind == "kept")

    @property
    def failed(self) -> tuple[str, ...]:
        """The IDs of the patients who failed."""
        return tuple(patient for patient in errors_by_patient(self.findings) if patient)
