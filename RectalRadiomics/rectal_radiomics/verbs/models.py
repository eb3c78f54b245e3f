"""``models``: the stored models and their status."""

from dataclasses import dataclass

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import shipped_models

_MEANINGS = {
    "ready": "gives a probability and a nomogram",
    "unproven": "did not beat chance in validation; gives a probability only with --unproven",
    "demonstration": "fitted on synthetic patients, and refused for real ones",
    "needs tuning": "not published in full; 'tune' completes it on your cohort",
}


@dataclass(frozen=True)
class Listing:
    summary: str
    models: tuple[Model, ...]
    problems: tuple[str, ...] = ()


def models() -> Listing:
    """List the models that ship with the product."""
    stored = tuple(shipped_models())
    rows = [("NAME", "STATUS", "PREDICTS", "FROM")]
    for model in stored:
        inputs = [term.name for term in model.clinical_terms]
        inputs += [f"{len(model.feature_columns)} features"] * bool(model.signatures)
        rows.append((model.name, model.status, model.outcome, ", ".join(inputs)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    return Listing("\n".join([*lines, "", *(f"{status}: {meaning}" for status, meaning in _MEANINGS.items())]), stored)
