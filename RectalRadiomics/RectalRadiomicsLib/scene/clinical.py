"""The chosen model, and the patient's clinical values for it."""

from functools import lru_cache

from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import parse_model
from rectal_radiomics.models.terms import Term
from rectal_radiomics.tables.values import header_key
from RectalRadiomicsLib.scene.state import State


def chooseModel(state: State, model: Model) -> None:
    state.model = model.model_dump_json(exclude_none=True)


def chosenModel(state: State) -> Model | None:
    return _parsed(state.model)


@lru_cache(4)
def _parsed(text: str) -> Model | None:
    if not text:
        return None
    return parse_model(text, "The model in this scene")


def _key(term: Term) -> str:
    """With the unit, so that a length typed in cm for one model is not read as mm by the next."""
    return f"{term.name} [{getattr(term, 'unit', '')}]"


def typeValue(state: State, term: Term, text: str) -> None:
    state.clinical |= {_key(term): text}


def clinicalValues(state: State, model: Model) -> dict[str, str]:
    """What was typed for each term, or else what a table or a script gave under its name."""
    values = state.clinical
    byName = {header_key(name): text for name, text in values.items()}
    found = {}
    for term in model.clinical_terms:
        given = values.get(term.name, byName.get(header_key(term.name), ""))
        found[term.name] = values.get(_key(term), given)
    return found
