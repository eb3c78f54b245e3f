"""The chosen model, and the patient's clinical values for it."""

from collections.abc import Hashable
from functools import lru_cache
from pathlib import Path

from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.models.applicability import NEW_SCANNER, OUTSIDE_DOMAIN
from rectal_radiomics.models.model import Model
from rectal_radiomics.models.store import parse_model
from rectal_radiomics.models.table_reading import cohort_for_model
from rectal_radiomics.models.terms import Term
from rectal_radiomics.tables.answered import with_answers
from rectal_radiomics.tables.questions import answers_path
from rectal_radiomics.tables.sheet import read_sheet
from rectal_radiomics.tables.values import header_key
from rectal_radiomics.verbs.predict import with_values_from
from RectalRadiomicsLib.scene.state.patient import State


def chooseModel(state: State, model: Model) -> None:
    text = model.model_dump_json(exclude_none=True)
    if text != state.model:
        state.model = text
        state.tableValues = {}
        state.unproven = False


def switchModel(state: State, model: Model) -> None:
    """What was accepted of one model's domain says nothing of another's. A cohort table's acceptances are for all."""
    if model != chosenModel(state) and not state.cohort:
        for visit in state.visits.values():
            kept = [key for key in visit.accepted.split() if key.partition(":")[0] not in (NEW_SCANNER, OUTSIDE_DOMAIN)]
            visit.accepted = " ".join(kept)
    chooseModel(state, model)


def chosenModel(state: State) -> Model | None:
    if not state.model:
        return None
    return _parsed(state.model)


@lru_cache(4)
def _parsed(text: str) -> Model:
    return parse_model(text, "The model in this scene")


def _key(term: Term) -> str:
    """With the unit, so that a length typed in cm for one model is not read as mm by the next."""
    return f"{term.name} [{getattr(term, 'unit', '')}]"


def typeValue(state: State, term: Term, text: str) -> None:
    state.clinical |= {_key(term): text}


def tableStamps(*tables: Path) -> Hashable:
    """They change with the tables, and with what was declared of them."""
    files = [path.stat() for path in (*tables, *map(answers_path, tables)) if path.exists()]
    return tuple((file.st_mtime_ns, file.st_size, file.st_ino) for file in files)


def readTableValues(state: State) -> None:
    """Take a table's patient's values as the chosen model reads them: by its names, units, levels and moment.

    Without the table, as in a scene that was moved, those that were read last stay.
    """
    tables, model = tuple(map(Path, filter(None, [state.clinicalTable, state.spreadsheet]))), chosenModel(state)
    if not (model and state.clinicalTable and all(table.is_file() for table in tables)):
        return
    stamps = tableStamps(*tables)
    values: dict[str, str] = {}
    try:
        row = _rowsForModel(tables, stamps, state.model).get(state.patient, {})
        values = {_key(term): row[term.name] for term in model.clinical_terms if term.name in row}
    finally:
        state.tableValues = values


@lru_cache(1)
def _rowsForModel(tables: tuple[Path, ...], stamps: Hashable, text: str) -> dict[str, dict[str, str]]:
    cohort, model = read_cohort(tables[0]), _parsed(text)
    if tables[1:] and hasValuesFor(model, tables[1]):
        ids = [patient.id for patient in cohort.patients]
        cohort = cohort.with_clinical(with_values_from(read_sheet(tables[1]), cohort.clinical, ids, model))
    return {patient.id: patient.clinical for patient in cohort_for_model(cohort, model).patients}


def hasValuesFor(model: Model, spreadsheet: Path) -> bool:
    """One that holds only outcomes has none, and joining it would be refused."""
    sheet = with_answers(read_sheet(spreadsheet))
    return any(sheet.find_clinical(term.name) for term in model.clinical_terms)


def clinicalValues(state: State, model: Model) -> dict[str, str]:
    """What was typed for each term, or else what a script gave under its name or label, or else what the table says."""
    values, fromTable = state.clinical, state.tableValues
    byName = {header_key(name): text for name, text in values.items()}
    found = {}
    for term in model.clinical_terms:
        sources = [values.get(_key(term)), values.get(term.name)]
        sources += [byName.get(header_key(name)) for name in (term.name, term.label)]
        found[term.name] = next((text for text in sources if text is not None), fromTable.get(_key(term), ""))
    return found
