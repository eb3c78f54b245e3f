"""The moment at which a model is to be used, and what is known by then."""

from collections.abc import Sequence

from rectal_radiomics.errors import InputError
from rectal_radiomics.names import AFTER_SURGERY, BEFORE_TREATMENT, MOMENTS, Moment, feature_column, is_later
from rectal_radiomics.tables.columns import Column
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.vocabulary import FOLLOW_UP, proposed_moment
from rectal_radiomics.training.data.outcome import Outcome

_SHORT_NAMES = dict(zip(("pre", "mid", "post", "surgery"), MOMENTS, strict=True))


def read_moment(text: str) -> Moment:
    """From "after treatment", "after-treatment" or "post"."""
    words = " ".join(text.lower().replace("-", " ").replace("_", " ").split())
    for short, moment in _SHORT_NAMES.items():
        if words in (short, moment):
            return moment
    raise InputError(f"There is no moment '{text}'", f"give one of {', '.join(map(moment_flag, MOMENTS))}.")


def moment_flag(moment: Moment) -> str:
    return f"--moment {moment.replace(' ', '-')}"


def feature_moment(sheet: Sheet, name: str) -> Moment:
    declared = sheet.declared.get(name)
    if declared and declared.known:
        return declared.known
    column = feature_column(name)
    if column:
        return column.moment
    # In a table made elsewhere, "post" may be after contrast; only a leading visit is taken for one.
    visit = name.lower().partition("_")[0]
    if visit in ("mid", "post", "delta"):
        return proposed_moment(f"{visit}_scan") or BEFORE_TREATMENT
    return BEFORE_TREATMENT


def earliest(moments: Sequence[Moment]) -> Moment:
    return min(moments, key=MOMENTS.index, default=BEFORE_TREATMENT)


def refuse_later(sheet: Sheet, column: Column, moment: Moment, needed: Moment, outcome: Outcome) -> None:
    """A predictor must be known at the moment of prediction, and before the outcome is.

    ``needed`` is the first moment at which all the model's predictors are known.
    """
    declaration = column.declaration
    known = declaration.known
    flag = ""
    if known is None and FOLLOW_UP.occur_in(column.name):
        cause = f"'{column.name}' seems to come from the follow-up, which no prediction can know"
    elif known == AFTER_SURGERY and outcome.declaration.known == AFTER_SURGERY:
        cause = f"'{column.name}' is known only after surgery, when '{outcome.column}' is known too"
    elif known and is_later(known, moment):
        cause = f"'{column.name}' is known only {known}, and this model is for use {moment}"
        flag = f"{moment_flag(needed)} for a later model"
    else:
        return
    if sheet.declaration(column.name).known:
        raise InputError(cause, f"leave it out, or give {flag or 'another column'}.")
    if moment == AFTER_SURGERY and known == AFTER_SURGERY:
        moment = MOMENTS[-2]
    answer = Answer(f"despite its name, it is known {moment}", declaration.column, "known", moment)
    text = f"{cause}; leave it out of --clinical. Or is it known earlier?"
    raise OpenQuestions([Question(sheet.alone(column.name).path, text, (answer,), flag=flag)])
