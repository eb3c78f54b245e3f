"""``models``: the stored models and their status."""

from dataclasses import dataclass

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import shipped_models
from rectal_radiomics.verbs.result import Result

_MEANINGS = {
    "ready": "gives a probability and a nomogram",
    "unproven": "did not beat chance in validation; gives a probability only with --unproven",
    "demonstration": "fitted on synthetic patients, and refused for real ones",
    "needs tuning": "not published in full; 'tune' completes it on your cohort",
}


@dataclass(frozen=True)
class Listing(Result):
    """The stored models.

    Attributes:
        models: Each model that ships with the product.
    """

    models: tuple[Model, ...]

    @property
    def summary(self) -> str:
        rows = [("NAME", "STATUS", "PREDICTS", "WHEN", "FROM")]
        for model in self.models:
            inputs = [term.name for term in model.clinical_terms]
            if model.signatures:
                inputs.append(f"{len(model.feature_columns)} features")
            rows.append((model.name, model.status, model.outcome, model.moment or "", ", ".join(inputs)))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        meanings = [f"{status}: {meaning}" for status, meaning in _MEANINGS.items()]
        return "\n".join([*lines, "", *meanings])


def models() -> Listing:
    """List the models that ship with the product."""
    return Listing(tuple(shipped_models()))
