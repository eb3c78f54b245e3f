"""Survival to a horizon, from follow-up times that may end before it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.columns import Column, read_column
from rectal_radiomics.tables.numbers import unit_question
from rectal_radiomics.tables.questions import OpenQuestions
from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.units import standard_unit
from rectal_radiomics.tables.values import ALIVE, DEAD, header_key, spelling
from rectal_radiomics.tables.vocabulary import Words
from rectal_radiomics.training.data.events import DEATH
from rectal_radiomics.training.data.outcome import Outcome
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.survival import kaplan_meier

# 365, so that a follow-up closed at 5 x 365 days has reached five years.
_IN_A_YEAR = {"days": 365, "weeks": 52, "months": 12, "years": 1}
_LONGEST_YEARS = 40
_MOST_UNEVEN_GAPS = 0.3
_TIME_WORDS = Words(r"surviv\w*|follow_?up|fu|os|dfs|pfs|rfs|time")
_FIXED_TERM_HEADER = re.compile(r"\d_?-?y|(five|three|two)_?-?y|y(ear)?_?\d|os_?\d")


@dataclass(frozen=True)
class FollowUp:
    years: Floats
    died: Flags
    horizon: float

    def of_rows(self, rows: Flags | Indices) -> "FollowUp":
        return FollowUp(self.years[rows], self.died[rows], self.horizon)

    @property
    def alive(self) -> Floats:
        """At the horizon; NaN for a patient who was last seen alive before it."""
        return np.where(self.died & (self.years <= self.horizon), 0, np.where(self.years >= self.horizon, 1, np.nan))

    @property
    def weights(self) -> Floats:
        """How many patients each stands for. Dropping the censored without these would overstate mortality."""
        just = 1e-9  # a death comes before a loss on the same day
        still_followed = kaplan_meier(self.years - just * self.died, ~self.died)
        chance = still_followed.at(np.minimum(self.years, self.horizon) - just / 2)
        return np.divide(1, chance, out=np.zeros(len(chance)), where=~np.isnan(self.alive))


def read_times(sheet: Sheet, header: str, unit: str | None) -> Column:
    """The follow-up times, with their unit: as given, as declared, as in their name, or the only one possible."""
    sheet = sheet.alone(header)
    if unit:
        sheet = replace(sheet, declared={header: sheet.declaration(header).updated(unit=standard_unit(unit))})
    column = read_column(sheet, header, "number")
    if column.unreadable:
        row = column.unreadable[0]
        raise InputError(
            f"'{header}' is '{sheet.texts(header)[row]}' in row {sheet.lines[row]} of {sheet.path}",
            "write a plain number, such as 1234.5, or leave the cell empty. For two dates, give --time START..END.",
        )
    times = [float(text) for text in column.texts if text]
    if not times or min(times) < 0:
        raise InputError(f"The follow-up time '{header}' is empty or has a negative value", "correct it.")
    declaration = column.declaration.updated(role="time", known=None)
    if declaration.unit not in _IN_A_YEAR:
        possible = [unit for unit, count in _IN_A_YEAR.items() if max(times) / count <= _LONGEST_YEARS]
        if len(possible) > 1:
            text = f"The follow-up time '{header}' runs to {max(times):g}. What is its unit?"
            raise OpenQuestions([unit_question(sheet, declaration, text, possible, "--time-unit")])
        declaration = declaration.updated(unit="days")
    return replace(column, declaration=declaration)


def read_follow_up(times: Column, event: Outcome, horizon: float) -> FollowUp:
    if horizon <= 0 or not np.isfinite(horizon):
        raise InputError(f"The horizon cannot be {horizon:g} years", "give a time above 0.")
    unit = str(times.declaration.unit)
    years = np.array([float(text or "nan") for text in times.texts]) / _IN_A_YEAR[unit]
    _refuse_one_sided_times(times.name, np.isnan(years), event)
    longest = np.nanmax(years)
    if not horizon <= longest <= _LONGEST_YEARS:
        raise InputError(
            f"In {unit}, '{times.name}' runs to {longest:.3g} years, and the horizon is {horizon:g}",
            "check --time-unit and --horizon.",
        )
    return FollowUp(years, event.values == 1, horizon)


def _refuse_one_sided_times(name: str, missing: Flags, event: Outcome) -> None:
    """A time to death has nothing for the living, and a model of the dead alone would be far too gloomy."""
    with_event, without = missing[event.values == 1], missing[event.values == 0]
    if abs(with_event.mean() - without.mean()) > _MOST_UNEVEN_GAPS and missing[~np.isnan(event.values)].sum() > 4:
        raise InputError(
            f"'{name}' is empty for {without.sum()} of {len(without)} patients without the event, and for "
            f"{with_event.sum()} of {len(with_event)} with it",
            "give everyone a follow-up time in one column: to the event, or else to when they were last seen alive.",
        )


def is_about_death(event: Outcome) -> bool:
    name = header_key(event.column)
    named = re.search(rf"{DEATH.pattern}|alive|vital|^(os|survival|overall_survival)|^(event|status)$", name)
    return bool(named) or _says_dead_or_alive(event)


def _says_dead_or_alive(event: Outcome) -> bool:
    return bool((DEAD | ALIVE) & set(map(spelling, event.declaration.levels or ())))


def survival_outcome(event: Outcome, follow_up: FollowUp) -> Outcome:
    years = f"{follow_up.horizon:g}"
    if is_about_death(event):
        labels, title = (f"Died within {years} years", f"Alive at {years} years"), f"{years}-year survival"
    else:
        labels, title = (f"Event within {years} years", "No event"), f"{years} years without {event.title}"
    return replace(event, values=follow_up.alive, labels=labels, title=title)


def refuse_ignored_censoring(sheet: Sheet, outcome: Outcome, *, event_named: bool) -> None:
    """A survival model on a bare dead-or-alive column would count everyone who left early as a survivor."""
    name = header_key(outcome.column)
    if _FIXED_TERM_HEADER.search(name) and (event_named or not DEATH.search(name)):
        return
    times = _time_columns(sheet, outcome.column)
    about_survival = re.search(r"alive|vital|surviv|status|event|^os", name)
    if DEATH.search(name) or _says_dead_or_alive(outcome) or (times and about_survival):
        raise InputError(
            f"This is a model of being alive at a fixed time, which '{outcome.column}' alone does not tell",
            f"give the follow-up as {_time_flag(times)}, or name a column such as alive_5y.",
        )


def censoring_notes(sheet: Sheet, outcome: Outcome) -> list[str]:
    """For a model of being recorded as dead, which is not a model of survival."""
    name, times = header_key(outcome.column), _time_columns(sheet, outcome.column)
    if times and (DEATH.search(name) or _says_dead_or_alive(outcome)) and not _FIXED_TERM_HEADER.search(name):
        return [
            f"'{outcome.column}' was modelled as recorded, however short a patient's follow-up, so this is not a "
            f"survival model; for one, give the follow-up as {_time_flag(times)}."
        ]
    return []


def _time_flag(times: list[str]) -> str:
    if not times:
        return "--time"
    return f"--time (perhaps {times[0]})"


def _time_columns(sheet: Sheet, outcome: str) -> list[str]:
    return [
        header for header in sheet.headers if header != outcome and len(header) < 40 and _TIME_WORDS.occur_in(header)
    ]
