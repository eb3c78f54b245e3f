"""One division into training and test patients, as the papers make."""

import re
from collections.abc import Sequence

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.tables.dates import day_numbers
from rectal_radiomics.tables.values import header_key, is_blank, plain, read_number
from rectal_radiomics.tables.vocabulary import PRIVATE
from rectal_radiomics.training.data.plan import SplitPlan
from rectal_radiomics.training.data.records import Split
from rectal_radiomics.training.data.roster import FEWEST_OF_AN_OUTCOME
from rectal_radiomics.training.data.sample import Sample
from rectal_radiomics.training.statistics.arrays import Floats, Indices
from rectal_radiomics.wording import listed

_TEST_WORDS = re.compile(r"test|val|external|hold")


def random_split(strata: Floats, groups: Indices, share: float, seed: int) -> Split:
    random = np.random.default_rng(seed)
    tested: list[int] = []
    for stratum in np.unique(strata):
        patients = random.permutation(np.unique(groups[strata == stratum]))
        tested.extend(patients[round(share * len(patients)) :])
    return Split(f"at random within each outcome, {share:.0%} for training", np.isin(groups, tested))


def column_split(column: str, texts: Sequence[str], test_value: str | None, share: float) -> Split:
    """By the value that marks the test patients, or else by date. ``texts`` is the same for all of a patient's rows."""
    blank = sum(map(is_blank, texts))
    if blank:
        raise InputError(f"'{column}' is empty for {blank} of the rows", "fill it in, so that they can be split by it.")
    values = sorted(set(map(plain, texts)))
    named = [value for value in values if _TEST_WORDS.search(value)]
    if test_value:
        named = [plain(test_value)]
    if len(named) == 1 and named[0] in values and (test_value or len(values) == 2):
        return Split(f"by '{column}', with '{named[0]}' for testing", np.array([plain(t) == named[0] for t in texts]))
    times = None
    if not test_value and len(values) > 2:
        times = _times(column, texts)
    if times is None:
        raise InputError(
            f"'{column}' has the values {listed(values, 5)}",
            f"mark the test patients with --split '{column}=VALUE', or write its dates as 2021-12-31.",
        )
    last = np.quantile(times, share, method="lower")
    return Split(f"by '{column}', the earliest {np.mean(times <= last):.0%} for training", times > last)


def _times(column: str, texts: Sequence[str]) -> Floats | None:
    numbers = [read_number(text) for text in texts]
    if None not in numbers:
        return np.array(numbers, dtype=float)
    days = day_numbers(column, texts)
    if None in days:
        return None
    return np.array(days, dtype=float)


def choose_split(asked: str | None, plan: SplitPlan, sample: Sample, seed: int) -> tuple[Split | None, list[str]]:
    """What the user asked for, or else what the recipe does; and some notes."""
    notes = []
    choice = asked or plan.split
    if choice == "date" and not asked:
        dates = [name for name in sample.table.columns if "date" in header_key(name).split("_")]
        dates = [name for name in dates if not PRIVATE.occur_in(name)]
        if len(dates) == 1:
            choice = dates[0]
        else:
            choice = "random"
            notes.append("The paper split its patients by date; this split is random, because no --split named a date.")
    if choice == "none":
        return None, []
    if choice == "random":
        split = random_split(sample.strata, sample.groups, plan.training_share, seed)
    else:
        name, _, test_value = choice.partition("=")
        column = sample.table.column(name)
        texts = sample.text(column)
        of_patient = {sample.groups[row]: texts[row] for row in sample.first_rows}
        split = column_split(column, [of_patient[group] for group in sample.groups], test_value, plan.training_share)
    if min(sample.counts(~split.test)) >= FEWEST_OF_AN_OUTCOME and min(sample.counts(split.test)) >= 2:
        return split, notes
    cause = f"A split {split.description} leaves too few patients of one outcome in one part"
    if asked:
        raise InputError(cause, "split in another way, or leave out --split.")
    return None, [f"{cause}, so none is reported."]
