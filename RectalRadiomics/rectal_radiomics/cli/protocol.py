"""What a worker tells the program that started it: one typed event a line, as JSON."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, TypeAdapter

from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding, Refusal
from rectal_radiomics.tables.questions import OpenQuestions, Question
from rectal_radiomics.verbs.result import Result

AnyResult = TypeVar("AnyResult", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Started:
    event: Literal["started"] = "started"
    pid: int


@dataclass(frozen=True, kw_only=True)
class Progressed:
    event: Literal["progress"] = "progress"
    stage: str
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class Done(Result):
    """Any verb's result, readable without importing that verb and its libraries."""

    event: Literal["done"] = "done"
    text: str
    content: str
    """The verb's own result, as JSON."""

    @classmethod
    def of(cls, result: Result) -> Self:
        content = TypeAdapter(type(result)).dump_json(result).decode()
        return cls(findings=result.findings, text=result.summary, content=content)

    @property
    def summary(self) -> str:
        return self.text

    def result(self, kind: type[AnyResult]) -> AnyResult:
        """The result as the verb returned it."""
        return TypeAdapter(kind).validate_json(self.content)

    def value(self, name: str, kind: Any) -> Any:
        """One attribute of that result, for a program that would rather not import the verb."""
        return TypeAdapter(kind).validate_python(json.loads(self.content)[name])


@dataclass(frozen=True, kw_only=True)
class Refused:
    event: Literal["refused"] = "refused"
    finding: Finding
    questions: tuple[Question, ...] = ()
    """What has to be answered about a table's columns before it can be read."""
    findings: tuple[Finding, ...] = ()
    """All that was found, where every patient was stopped."""

    @classmethod
    def of(cls, error: InputError) -> Self:
        if isinstance(error, OpenQuestions):
            return cls(finding=Finding.from_error(error), questions=error.questions)
        if isinstance(error, Refusal):
            return cls(finding=Finding.from_error(error), findings=error.findings)
        return cls(finding=Finding.from_error(error))

    def error(self) -> InputError:
        """The error as the verb raised it."""
        if self.questions:
            return OpenQuestions(self.questions)
        cause, remedy, kind, file = self.finding.cause, self.finding.remedy, self.finding.kind, self.finding.file
        if not self.findings:
            return InputError(cause, remedy, kind=kind, file=file)
        refusal = Refusal(cause, remedy, kind=kind, file=file)
        refusal.findings = self.findings
        return refusal


Event = Started | Progressed | Done | Refused


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="event")])


def encode(event: Event) -> bytes:
    return _events().dump_json(event) + b"\n"


def decode(line: bytes) -> Event | None:
    """None for a line that some library printed."""
    if not line.startswith(b'{"'):
        return None
    return _events().validate_json(line)
