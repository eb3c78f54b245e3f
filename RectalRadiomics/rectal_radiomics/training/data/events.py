"""Which values of an outcome column are the event."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.answered import confirmed_values
from rectal_radiomics.tables.numbers import UNKNOWN, meaning_question
from rectal_radiomics.tables.questions import Answer, OpenQuestions, Question
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.values import ALIVE, DEAD, NO, YES, StageLetter, header_key, plain, read_stage, spelling
from rectal_radiomics.wording import listed

DEATH = re.compile(r"dead|death|died|deceased|mortal")

_ENDING = re.compile(rf"{DEATH.pattern}|event|recur|relapse|progress")
_SURVIVOR = re.compile(r"alive|survived|survivor|censor")
_NEGATION = re.compile(r"(?:non|not|no)[\s_-]*(.+)|(.+?)[\s_-]*(?:-|negative|neg)")
_AFFIRMATION = re.compile(r"(.+?)[\s_-]*(?:\+|positive|pos)")
_GRADE = re.compile(
    r"((near|nearly|almost|in|non|no)[ -]?)?(complete|partial|good|poor|bad|moderate|intermediate|minimal|major|minor"
    r"|stable|progressive|progression|residual|none|p?cr|pr|sd|pd|response|responder|low|high|local|distant|both)"
    r"( (response|responder|regression|disease|tumou?r))?|(grade|stage|g)? ?(\d|i{1,3}|iv)[a-c]?|(alive|dead|died) .*"
)


@dataclass(frozen=True)
class Values:
    """The distinct values of an outcome column.

    Attributes:
        sheet: The column alone.
        column: Its header.
        shown: Each value as it is shown, by its spelling.
        letter: The stage that it holds, if any.
        timed: Whether the event is what ends a follow-up.
    """

    sheet: Sheet
    column: str
    shown: dict[str, str]
    letter: StageLetter | None
    timed: bool

    def words(self, keys: set[str]) -> str:
        return " or ".join(text for key, text in self.shown.items() if key in keys)


def find_events(values: Values, named: Sequence[str]) -> set[str]:
    """As named, as declared, or as the values leave no doubt. Every other value must be a result without the event."""
    keys = set(values.shown)
    named = named or values.sheet.declaration(values.column).event or ()
    if keys & YES and keys & NO and not all(map(str.isdecimal, keys)):
        _ask_about(values, keys - YES - NO)
    events = _named_events(values, named) or evident_events(values)
    if not events:
        raise OpenQuestions([_event_question(values)])
    if values.timed and (events & ALIVE or (events & YES and _SURVIVOR.search(header_key(values.column)))):
        raise InputError("With --time, --event names those who died", f"give the other value of '{values.column}'.")
    if events == keys:
        cause = f"Every value of '{values.column}' is named in --event"
        raise InputError(cause, "leave out those that are not the event.")
    _ask_about(values, _doubtful_others(values, events))
    return events


def _named_events(values: Values, named: Sequence[str]) -> set[str]:
    labels = {spelling(code): level for code, level in (values.sheet.declaration(values.column).levels or {}).items()}
    events: set[str] = set()
    for name in named:
        key = spelling(name, values.letter)
        if key not in values.shown and spelling(name) in labels:
            key = spelling(labels[spelling(name)], values.letter)
        synonyms = next((words for words in (YES, NO, DEAD, ALIVE) if key in words), {key})
        found = values.shown.keys() & synonyms
        if not found:
            cause = f"No patient has '{name}' in '{values.column}'"
            raise InputError(cause, f"give --event as one of {listed(values.shown.values())}.")
        events |= found
    return events


def evident_events(values: Values) -> set[str] | None:
    """The values that can only mean the event; None where the user has to say."""
    keys, letter = set(values.shown), values.letter
    if values.timed and keys <= DEAD | ALIVE:
        return keys & DEAD
    if keys <= YES | NO:
        if keys & NO and (not values.timed or _yes_ends_follow_up(values.column)):
            return keys & YES
        return None
    if letter in ("N", "M") and f"{letter}0" in keys and all(re.fullmatch(r"[NM]\d|[a-z]*[nm]\+", key) for key in keys):
        return keys - {f"{letter}0"}
    denied = {key for key in keys if is_denial(key)}
    # "Non-pCR" beside "pCR" needs no asking, unless the column itself is named for the denial.
    if denied and keys - denied and len(set(map(_subject, keys))) == 1 and plain(values.column) not in denied:
        return keys - denied
    return None


def _yes_ends_follow_up(column: str) -> bool:
    """Under a name such as os or status, 1 is typed for the dead as often as for the living."""
    name = header_key(column)
    return bool(_ENDING.search(name)) and not re.search("alive|free|censor", name)


def is_denial(key: str) -> bool:
    return _NEGATION.fullmatch(key) is not None


def _subject(key: str) -> str:
    """What a value such as "non-pCR" or "LNM+" is about."""
    found = _NEGATION.fullmatch(key) or _AFFIRMATION.fullmatch(key)
    if found is None:
        return key
    return next(filter(None, found.groups()))


def _doubtful_others(values: Values, events: set[str]) -> set[str]:
    """With several values besides the event, one may well say that the outcome is not yet known."""
    others = values.shown.keys() - events
    if len(others) < 2:
        return set()
    if events == {"1"} and "0" in others and not values.letter:
        return others - {"0"}
    subjects = set(map(_subject, events))
    doubtful = set()
    for key in others - NO - ALIVE - DEAD:
        staged = values.letter and (read_stage(key, values.letter) or key.endswith("+"))
        if not (staged or _GRADE.fullmatch(key) or _subject(key) in subjects):
            doubtful.add(key)
    return doubtful


def _ask_about(values: Values, keys: set[str]) -> None:
    declaration = values.sheet.declaration(values.column)
    questions = []
    for key in sorted(keys - confirmed_values(declaration)):
        typed = values.shown[key]
        meanings = {"the outcome is not known": UNKNOWN, "it is a result of its own": typed}
        meanings |= {f"the same as {text}": text for other, text in values.shown.items() if other not in keys}
        text = (
            f"The outcome '{values.column}' has the values {listed(values.shown.values())}. What does '{typed}' mean?"
        )
        questions.append(meaning_question(values.sheet, declaration, typed, text, meanings))
    if questions:
        raise OpenQuestions(questions)


def _event_question(values: Values) -> Question:
    asked, meaning = "Which is the event?", "is the event"
    if values.timed:
        asked, meaning = "Say which means death, or the event that ends follow-up.", "ends follow-up"
    column = values.sheet.declaration(values.column).column
    choices = tuple(Answer(f"{text} {meaning}", column, "event", (text,)) for text in values.shown.values())
    text = f"The outcome '{values.column}' has the values {listed(values.shown.values())}. {asked}"
    return Question(values.sheet.path, text, choices, several=len(choices) > 2, flag="--event")
