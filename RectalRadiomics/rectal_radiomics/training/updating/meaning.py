"""Whether a cohort's outcome is the model's own: the same event, way round and horizon."""

import re

from rectal_radiomics.errors import InputError
from rectal_radiomics.models.model import Model
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import NO, header_key, spelling
from rectal_radiomics.training.data.events import DEAD, DEATH, is_denial
from rectal_radiomics.training.data.follow_up import is_about_death
from rectal_radiomics.training.data.outcome import FAMILIAR_TITLES, Outcome, familiar

_ANY_OUTCOME = re.compile(r"y|outcome|label|target|class|event|result|endpoint|status|(ground_)?truth")
_GRADES_RESPONSE = re.compile(r"(path\w*_|tumour_)?(response|responders?)|p?trg\w*|mandard\w*|dworak\w*|ypt\w*")
_YEARS = re.compile(r"(\d+|two|three|five)_?-?y|y(?:ear)?_?(\d+)")
_NUMBER_WORDS = {"two": "2", "three": "3", "five": "5"}


def require_same_outcome(model: Model, sheet: Sheet, event: Outcome, *, timed: bool) -> None:
    """``event`` is the outcome column as it was read, before any horizon was applied."""
    if model.horizon_years is None:
        _require_same_event(model, sheet, event)
    elif timed:
        _require_same_ending(model, sheet, event)
    else:
        _require_survivors(model, sheet, event)


def _require_same_event(model: Model, sheet: Sheet, event: Outcome) -> None:
    if event.title == model.outcome:
        return
    subject, _, value = model.outcome.partition(" = ")
    if not _could_be(event.column, subject):
        raise _other_outcome(model, sheet, event, subject)
    theirs = set(map(spelling, filter(None, value.split(" or "))))
    ours = _event_values(event)
    typed = set(map(spelling, event.declaration.levels or ()))
    backwards = bool(theirs & (typed - ours))
    if not event.declaration.stage and len(typed) == 2 and not _GRADES_RESPONSE.fullmatch(header_key(event.column)):
        backwards |= _is_negative(ours) != _is_negative(theirs) and not _ANY_OUTCOME.fullmatch(header_key(event.column))
    if backwards:
        raise InputError(
            f"'{model.name}' gives the probability of {model.outcome}, and here the event is '{event.labels[1]}'",
            "name the other value as --event.",
        )


def _could_be(column: str, subject: str) -> bool:
    ours, theirs = header_key(familiar(column).title), header_key(familiar(subject).title)
    if ours == theirs or _ANY_OUTCOME.fullmatch(ours) or _ANY_OUTCOME.fullmatch(theirs):
        return True
    return theirs.endswith("response") and _GRADES_RESPONSE.fullmatch(ours) is not None


def _event_values(event: Outcome) -> set[str]:
    return set(map(spelling, event.declaration.event or ()))


def _is_negative(values: set[str]) -> bool:
    return bool(values) and all(value in NO or is_denial(value) for value in values)


def _is_of_survival(model: Model) -> bool:
    return re.search("alive|^[\\d.]+-year survival|overall survival", model.outcome.lower()) is not None


def _require_same_ending(model: Model, sheet: Sheet, event: Outcome) -> None:
    subject = model.outcome.rpartition(" without ")[2]
    if _is_of_survival(model):
        same = is_about_death(event) or bool(_ANY_OUTCOME.fullmatch(header_key(event.column)))
        subject = "death"
    else:
        same = subject == event.title or _could_be(event.column, subject.partition(" = ")[0])
    if not same:
        raise _other_outcome(model, sheet, event, subject)


def _require_survivors(model: Model, sheet: Sheet, event: Outcome) -> None:
    """Without times, the column has to say who was alive, or free of the event, at the model's own horizon."""
    name, values = header_key(event.column), _event_values(event)
    cause = f"'{model.name}' gives the probability of {model.outcome}"
    if model.baseline:
        raise InputError(f"{cause}, from a Cox model", "give each patient's follow-up as --time.")
    term = _YEARS.search(name)
    if term:
        years = term[1] or term[2]
        if float(_NUMBER_WORDS.get(years, years)) != model.horizon_years:
            raise InputError(f"{cause}, and '{event.column}' is about another time", "give the follow-up as --time.")
    elif not (is_about_death(event) or _ANY_OUTCOME.fullmatch(name)):
        raise _other_outcome(model, sheet, event, f"alive_{model.horizon_years:g}y")
    names_the_event = bool(re.search(rf"{DEATH.pattern}|recur|relapse|progress", name)) and "free" not in name
    if names_the_event:
        backwards = not _is_negative(values) and not values & {"alive"}
    else:
        backwards = bool(re.search("alive|surviv|free", name)) and _is_negative(values)
    if backwards or values & DEAD:
        raise InputError(
            f"{cause}, and here the event is '{event.labels[1]}'",
            "give the value for the survivors as --event, or the follow-up as --time.",
        )


def _other_outcome(model: Model, sheet: Sheet, event: Outcome, subject: str) -> InputError:
    cause = f"'{model.name}' gives the probability of {model.outcome}, which '{event.column}' does not seem to hold"
    if familiar(event.column).title in FAMILIAR_TITLES and model.outcome in FAMILIAR_TITLES:
        return InputError(cause, "name the column that does, or train a new model.")
    answer = Answer("it is the model's outcome under another name", event.declaration.column, "name", subject)
    text = f"{cause}; for another outcome, train a new model. Is it the same?"
    return OpenQuestions([Question(sheet.alone(event.column).path, text, (answer,))])
