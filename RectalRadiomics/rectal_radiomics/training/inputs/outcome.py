"""Outcomes, as clinicians type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.cohort.values import (
    StageLetter,
    header_key,
    is_blank,
    plain,
    read_number,
    read_stage,
    stage_letter,
)
from rectal_radiomics.errors import InputError
from rectal_radiomics.training.results import Floats
from rectal_radiomics.training.wording import listed

YES = frozenset({"1", "yes", "y", "true", "positive", "pos", "+", "present"})
NO = frozenset({"0", "no", "n", "false", "negative", "neg", "-", "absent", "none"})
DEATH = re.compile(r"dead|death|died|deceased|mortal")
_DEAD = frozenset({"dead", "died", "deceased", "death"})
_ALIVE = frozenset({"alive", "living", "survived", "censored"})
_NEGATION = re.compile(r"(?:non|not|no)[\s_-]*(.+)|(.+?)[\s_-]*(?:-|negative|neg)")
_AFFIRMATION = re.compile(r"(.+?)[\s_-]*(?:\+|positive|pos)")
_TITLES = {
    "pcr": "pathological complete response",
    "pgr|good_response": "good response",
    "lnm|nodes?|node_(metastas[ie]s|positive)|yp?n": "node metastasis",
    "pni|perineural(_invasion)?": "perineural invasion",
}


@dataclass(frozen=True)
class Outcome:
    column: str
    values: Floats
    """For each row, 1 for the event, 0 for none and NaN where blank."""
    labels: tuple[str, str]
    title: str
    """Completes "Probability of ...". """
    notes: tuple[str, ...] = ()


def spelling(text: str, letter: StageLetter | None = None) -> str:
    """What the ways of typing one value share."""
    if stage := letter and read_stage(text, letter):
        return stage
    number = read_number(text)
    return " ".join(plain(text).replace("−", "-").split()) if number is None else f"{number:.12g}"


def read_outcome(column: str, texts: Sequence[str], event: Sequence[str] = (), *, timed: bool = False) -> Outcome:
    """``event`` names the values that count as the event. With ``timed`` the event is the end of survival."""
    letter = stage_letter(column, texts)
    keys = [None if is_blank(text) or _is_unstaged(text, letter) else spelling(text, letter) for text in texts]
    typed = {key: text for key, text in zip(keys, texts, strict=True) if key is not None}
    shown = {key: key if letter else text for key, text in sorted(typed.items())}
    if len(shown) < 2:
        found = f"only the value '{next(iter(shown.values()))}'" if shown else "no values"
        raise InputError(f"The outcome '{column}' has {found}; a model needs patients with and without the event.")
    if len(shown) > 12:
        raise InputError(
            f"The outcome '{column}' has {len(shown)} different values; name a column that says whether the event "
            "happened, and give a follow-up time as --time."
        )

    evident = _evident_events(column, set(shown), letter, timed)
    events = _named_events(column, event, shown, letter) if event else evident
    if events is None:
        raise InputError(
            f"The outcome '{column}' has the values {listed(shown.values())}; say which is the event with --event, "
            "and correct or empty any that is a slip."
        )
    others = shown.keys() - events
    if not others:
        raise InputError(f"Every value of '{column}' is named in --event; leave out those that are not the event.")
    absent, present = (" or ".join(shown[key] for key in shown if key in side) for side in (others, events))
    notes = (f"In '{column}', {present} counted as the event and {absent} did not.",) * (evident is None)

    title = next((title for name, title in _TITLES.items() if re.fullmatch(name, header_key(column))), column)
    if events != evident:
        title = f"{column} = {present}"
    labels = (f"No {column}", column) if events <= YES and others <= NO else (absent, present)
    values = np.array([np.nan if key is None else float(key in events) for key in keys])
    return Outcome(column, values, labels, title, notes)


def _is_unstaged(text: str, letter: StageLetter | None) -> bool:
    return letter is not None and plain(text).endswith("x")


def _named_events(column: str, event: Sequence[str], shown: dict[str, str], letter: StageLetter | None) -> set[str]:
    events: set[str] = set()
    for name in event:
        key = spelling(name, letter)
        synonyms = next((words for words in (YES, NO, _DEAD, _ALIVE) if key in words), {key})
        if not (found := shown.keys() & synonyms):
            raise InputError(f"No patient has '{name}' in '{column}'; give --event as one of {listed(shown.values())}.")
        events |= found
    if shown.keys() & YES and shown.keys() & NO and (strays := [k for k in shown.keys() - YES - NO if not k.isdigit()]):
        raise InputError(f"The outcome '{column}' has '{shown[min(strays)]}' among yes and no; correct or empty it.")
    return events


def _evident_events(column: str, keys: set[str], letter: StageLetter | None, timed: bool) -> set[str] | None:
    """The values that can only mean the event; None where the user has to say."""
    if timed and keys <= _DEAD | _ALIVE:
        return keys & _DEAD
    if keys <= YES | NO:
        name = header_key(column)
        either_way = (
            timed and re.search(r"alive|surviv|censor|free", name) and not re.search(f"{DEATH.pattern}|event", name)
        )
        return None if either_way or not keys & NO or not keys & YES else keys & YES
    if letter in ("N", "M") and f"{letter}0" in keys and all(re.fullmatch(r"[NM]\d|[a-z]*[nm]\+", key) for key in keys):
        return keys - {f"{letter}0"}
    denied = {key: found[1] or found[2] for key in keys if (found := _NEGATION.fullmatch(key))}
    affirmed = {key: found[1] if (found := _AFFIRMATION.fullmatch(key)) else key for key in keys - denied.keys()}
    # "Non-pCR" beside "pCR" needs no asking, unless the column itself is named for the denial.
    if denied and affirmed and len({*denied.values(), *affirmed.values()}) == 1 and plain(column) not in denied:
        return set(affirmed)
    return None
