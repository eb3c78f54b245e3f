"""Phrases that the terminal, the pages and the viewer share."""

from collections.abc import Sequence
from typing import NoReturn

from rectal_radiomics.errors import InputError


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(probability: float) -> str:
    """Never 0% or 100%, which no logistic model claims."""
    if not 0.001 <= probability <= 0.999:
        return "<0.1%" if probability < 0.5 else ">99.9%"
    return f"{probability:.1%}"


def patient_problem(patient: str, cause: object) -> str:
    return f"Patient {patient}: {cause}"


def refuse_all(problems: Sequence[str]) -> NoReturn:
    """Refuse a run in which no patient succeeded."""
    others = f" All {len(problems):,} patients failed; 'check' lists every cause."
    raise InputError(problems[0] + others * (len(problems) > 1))
