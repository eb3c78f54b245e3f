"""Outcomes, as clinicians type them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.values import (
    StageLetter,
    header_key,
    is_blank,
    plain,
    spelling,
    stage_letter,
)
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.statistics.arrays import Floats

YES = frozenset({"1", "yes", "y", "true", "positive", "pos", "+", "present"})
NO = frozenset({"0", "no", "n", "false", "negative", "neg", "-", "absent", "none"})
DEATH = re.compile(r"dead|death|died|deceased|mortal")
_ENDING = re.compile(rf"{DEATH.pattern}|event|status|recur|relapse|progress")
_SURVIVOR = re.compile(r"alive|survived|survivor|censor")
_DEAD = frozenset({"dead", "died", "deceased", "death"})
_ALIVE = frozenset({"alive", "living", "survived", "censored"})
_NEGATION = re.compile(r"(?:non|not|no)[\s_-]*(.+)|(.+?)[\s_-]*(?:-|negative|neg)")
_AFFIRMATION = re.compile(r"(.+?)[\s_-]*(?:\+|positive|pos)")
_FAMILIAR = {  # a short name for legends, and the words in full
    "pcr|complete_response": ("pCR", "pathological complete response"),
    "pgr|good_response": ("Good response", "good response"),
    "lnm|nodes?|node_(metastas[ie]s|positive)|yp?n": ("Node metastasis", "node metastasis"),
    "pni|perineural(_invasion)?": ("Perineural invasion", "perineural invasion"),
}
FAMILIAR_TITLES = frozenset(title for _, title in _FAMILIAR.values())


@dataclass(frozen=True)
class Outcome:
    column: str
    values: Floats
    """For each row, 1 for the event, 0 for none and NaN where blank."""
    labels: tuple[str, str]
    title: str
    """Completes "Probability of ...". """
    notes: tuple[str, ...] = ()


def read_outcome(column: str, texts: Sequence[str], event: Sequence[str] = (), *, timed: bool = False) -> Outcome:
    """``event`` names the values that count as the event. With ``timed`` the event is the end of survival."""
    letter = stage_letter(column, texts)
    keys = [None if is_blank(text) or _is_unstaged(text, letter) else spelling(text, letter) for text in texts]
    typed = {key: text for key, text in zip(keys, texts, strict=True) if key is not None}
    shown = {key: key if letter or key.isdecimal() else text for key, text in sorted(typed.items())}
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
        question = "which means death, or the event that ends follow-up," if timed else "which is the event"
        raise InputError(
            f"The outcome '{column}' has the values {listed(shown.values())}; say {question} with --event, "
            "and correct or empty any that is a slip."
        )
    if timed and (events & _ALIVE or (events & YES and _SURVIVOR.search(header_key(column)))):
        raise InputError(f"With --time, --event names those who died; give the other value of '{column}'.")
    others = shown.keys() - events
    if not others:
        raise InputError(f"Every value of '{column}' is named in --event; leave out those that are not the event.")
    absent, present = (" or ".join(shown[key] for key in shown if key in side) for side in (others, events))
    note = f"In '{column}', {present} counted as {'ending survival' if timed else 'the event'} and {absent} did not."

    short, title = _familiar(column)
    if events <= YES and others <= NO:
        labels = f"No {short[0].lower() + short[1:] if title in FAMILIAR_TITLES else short}", short
    else:
        labels = (f"{column} = {absent}", f"{column} = {present}") if present[0].isdigit() else (absent, present)
        # In a column named pcr, "pCR" is that outcome, but "residual" or 2 may be anything.
        if events != evident or not (letter or all(_familiar(key.rstrip("+"))[1] == title for key in events)):
            title = f"{column} = {present}"
    values = np.array([np.nan if key is None else float(key in events) for key in keys])
    return Outcome(column, values, labels, title, (note,) * (timed or evident is None))


def _familiar(name: str) -> tuple[str, str]:
    return next(
        (words for pattern, words in _FAMILIAR.items() if re.fullmatch(pattern, header_key(name))), (name, name)
    )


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
        # Under a name such as os or survival, 1 is typed for the dead as often as for the living.
        name = header_key(column)
        clear = not timed or (_ENDING.search(name) and not re.search("alive|free|censor|survival_status", name))
        return keys & YES if clear and keys & NO and keys & YES else None
    if letter in ("N", "M") and f"{letter}0" in keys and all(re.fullmatch(r"[NM]\d|[a-z]*[nm]\+", key) for key in keys):
        return keys - {f"{letter}0"}
    denied = {key: found[1] or found[2] for key in keys if (found := _NEGATION.fullmatch(key))}
    affirmed = {key: found[1] if (found := _AFFIRMATION.fullmatch(key)) else key for key in keys - denied.keys()}
    # "Non-pCR" beside "pCR" needs no asking, unless the column itself is named for the denial.
    if denied and affirmed and len({*denied.values(), *affirmed.values()}) == 1 and plain(column) not in denied:
        return set(affirmed)
    return None
