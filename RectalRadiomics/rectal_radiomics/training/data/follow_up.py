"""Survival to a horizon, from follow-up times that may end before it."""

import re
from dataclasses import dataclass

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.values import header_key
from rectal_radiomics.training.data.outcome import DEATH, Outcome
from rectal_radiomics.training.statistics.arrays import Flags, Floats, Indices
from rectal_radiomics.training.statistics.survival import kaplan_meier

# 365, so that a follow-up closed at 5 x 365 days has reached five years.
_IN_A_YEAR = {"days": 365, "weeks": 52, "months": 12, "years": 1}
_LONGEST_YEARS = 40
_TIME_HEADER = re.compile(r"(^|_)(surviv\w*|follow_?-?up|fu|os|dfs|pfs|rfs|time)(_|$)")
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


def read_follow_up(table: FeatureTable, event: Outcome, time: str, unit: str | None, horizon: float) -> FollowUp:
    times = table.numbers([time])[:, 0]
    if horizon <= 0 or not np.isfinite(horizon):
        raise InputError(f"The horizon cannot be {horizon:g} years; give a time above 0.")
    if np.isnan(times).all() or (times < 0).any():
        raise InputError(f"The follow-up time '{time}' is empty or has a negative value; correct it.")
    longest = np.nanmax(times)
    words = re.sub(r"(\d|five|three|two)[_-]?years?", "", header_key(time))  # in os_5year_time, a year is no unit
    unit = unit or next((unit for unit in _IN_A_YEAR if unit[:-1] in words), None)
    if unit is None and longest > _LONGEST_YEARS * _IN_A_YEAR["months"]:
        unit = "days"
    if unit not in _IN_A_YEAR:
        raise InputError(f"The unit of '{time}' is not clear; give --time-unit as days, weeks, months or years.")
    if not horizon <= (years := longest / _IN_A_YEAR[unit]) <= _LONGEST_YEARS:
        raise InputError(
            f"In {unit}, the longest follow-up in '{time}' is {years:.3g} years, and the horizon is {horizon:g}; "
            "check --time-unit and --horizon."
        )
    return FollowUp(times / _IN_A_YEAR[unit], event.values == 1, horizon)


def survival_outcome(event: Outcome, follow_up: FollowUp) -> Outcome:
    years = f"{follow_up.horizon:g}"
    if re.search(rf"{DEATH.pattern}|alive|vital|^(os|survival)|^(event|status)$", header_key(event.column)):
        labels, title = (f"Died within {years} years", f"Alive at {years} years"), f"{years}-year survival"
    else:
        labels, title = (f"Event within {years} years", "No event"), f"{years} years without {event.title}"
    return Outcome(event.column, follow_up.alive, labels, title, event.notes)


def refuse_ignored_censoring(table: FeatureTable, outcome: str, *, event_named: bool) -> None:
    """A survival model on a bare dead-or-alive column would count everyone who left early as a survivor."""
    name = header_key(outcome)
    if _FIXED_TERM_HEADER.search(name) and (event_named or not DEATH.search(name)):
        return
    times = _time_columns(table, outcome)
    if DEATH.search(name) or (times and re.search(r"alive|vital|surviv|status|event|^os", name)):
        raise InputError(
            f"This is a model of being alive at a fixed time, which '{outcome}' alone does not tell; give the "
            f"follow-up as --time{f' (perhaps {times[0]})' if times else ''}, or name a column such as alive_5y."
        )


def censoring_notes(table: FeatureTable, outcome: str) -> list[str]:
    """For a model of being recorded as dead, which is not a model of survival."""
    name = header_key(outcome)
    if DEATH.search(name) and not _FIXED_TERM_HEADER.search(name) and (times := _time_columns(table, outcome)):
        return [
            f"'{outcome}' was modelled as recorded, however short a patient's follow-up, so this is not a survival "
            f"model; for one, give the follow-up as --time (perhaps {times[0]})."
        ]
    return []


def _time_columns(table: FeatureTable, outcome: str) -> list[str]:
    return [column for column in table.columns if column != outcome and _TIME_HEADER.search(header_key(column))]
