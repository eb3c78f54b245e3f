"""Which columns may enter a signature."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import translate

import numpy as np
import pandas as pd

from rectal_radiomics.cohort.feature_table import FeatureTable, feature_blocks
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import feature_column, is_radiomic
from rectal_radiomics.tables.codes import find_codes, looks_like_a_code
from rectal_radiomics.tables.site_columns import describes_acquisition
from rectal_radiomics.tables.values import is_blank, read_number
from rectal_radiomics.tables.vocabulary import FOLLOW_UP, OUTCOMES, PRIVATE, Words
from rectal_radiomics.training.statistics.arrays import Flags, Floats
from rectal_radiomics.wording import counted, listed

_MOST_CODES = 6
_COMPLETE_SHARE = 0.8
_SMALLEST_CODE = 99
_RESTATES = 0.99
_FEATURE_CLASSES = Words("first_?order|glcm|glrlm|glszm|gldm|ngtdm")
_NO_MEASUREMENTS = (
    OUTCOMES,
    FOLLOW_UP,
    PRIVATE,
    Words("trg|ptrg|yp[tn]|pni|pathol\\w*|regression|time|days|months|date|fold|split"),
)


@dataclass(frozen=True)
class Candidates:
    columns: list[str]
    notes: list[str]


def matching(columns: Sequence[str], patterns: Sequence[str]) -> list[str]:
    pattern = re.compile("|".join(map(translate, patterns)), re.IGNORECASE)
    return [column for column in columns if column in patterns or pattern.match(column)]


def choose_features(table: FeatureTable, patterns: Sequence[str], taken: Collection[str]) -> Candidates:
    """``taken`` are the columns with another role, such as the outcome."""
    sheet = table.sheet
    barred = {*taken, *table.bookkeeping_columns, *sheet.borrowed}
    barred |= {name for name, declared in sheet.declared.items() if declared.role not in (None, "predictor")}
    free = [name for name in table.columns if name not in barred]
    radiomic = set(table.radiomic_columns)
    if not patterns:
        _refuse_retyped_features(table, [name for name in free if name not in radiomic])
        return Candidates([name for name in free if name in radiomic], [])

    # Beside features that we extracted, every other column came from the cohort table and may be an outcome.
    ours = any(map(feature_column, radiomic))
    unnamed = [name for name in matching(free, patterns) if name not in radiomic and name not in patterns]
    doubtful = {name for name in unnamed if ours or not _looks_measured(name, table.text(name))}
    allowed = [name for name in free if name not in doubtful]
    for pattern in patterns:
        if not matching(allowed, [pattern]):
            cause = f"No feature in {sheet.path} matches '{pattern}'"
            raise InputError(cause, "correct the pattern, and put it in quotes.")
    shown = [name for name in doubtful if not describes_acquisition(name)]
    return Candidates(matching(allowed, patterns), _stayed_out(shown, "could be outcomes, times, codes or text"))


def _refuse_retyped_features(table: FeatureTable, others: Sequence[str]) -> None:
    """Or a table whose headers were put in capitals would give a clinical model without a word."""
    retyped = list(filter(_FEATURE_CLASSES.occur_in, others))
    if retyped and not table.radiomic_columns:
        raise InputError(
            f"The features in {table.sheet.path} are not spelt as pyradiomics spells them ({retyped[0]})",
            "restore their names, or give a pattern for them as --features.",
        )


def _stayed_out(columns: Collection[str], reason: str) -> list[str]:
    if not columns:
        return []
    return [
        f"Although --features matches them, {counted(len(columns), 'column')} {reason} and stayed out: "
        f"{listed(sorted(columns))}. Name one in full, or under --clinical, to use it."
    ]


def _looks_measured(name: str, texts: Sequence[str]) -> bool:
    """False for what an outcome, grade, survival time, row number or remark looks like."""
    if any(words.occur_in(name) for words in _NO_MEASUREMENTS) or describes_acquisition(name):
        return False
    distinct = set(texts)
    if len(distinct) > _MOST_CODES + 1 and sum("." in text and read_number(text) is not None for text in texts[:9]) > 4:
        return True  # most columns of a wide table, without reading every cell
    numbers = [read_number(text) for text in distinct if not is_blank(text)]
    values = {number for number in numbers if number is not None}
    if 2 * numbers.count(None) > len(numbers) or len(values) <= 2 or _counts_rows(texts):
        return False
    return len(values) > _MOST_CODES or not all(value.is_integer() for value in values)


def _counts_rows(texts: Sequence[str]) -> bool:
    """Whole numbers that only rise, which in a table sorted by outcome would give the outcome away."""
    return all(text.isdecimal() for text in texts) and bool((np.diff([float(text) for text in texts]) > 0).all())


def blank_codes(x: Floats, columns: Sequence[str]) -> list[str]:
    """Turns a -999 or 9999 that lies far from a feature's values into a gap, in place. Returns a note of it."""
    frame, found = pd.DataFrame(x), []
    for extremes in (frame.min(), frame.max()):
        for position in np.flatnonzero((extremes.abs() >= _SMALLEST_CODE) & (extremes % 1 == 0)).tolist():
            values = x[:, position]
            if looks_like_a_code(extremes[position]) and not feature_column(columns[position]):
                codes = [
                    code for code in find_codes(values[~np.isnan(values)].tolist()).sure if abs(code) >= _SMALLEST_CODE
                ]
                values[np.isin(values, codes)] = np.nan
                found += [f"{code:g} in {columns[position]}" for code in codes]
    if not found:
        return []
    return [f"Taken for codes that mean unknown: {listed(found)}."]


def without_restatements(columns: list[str], x: Floats, y: Floats, named: Collection[str]) -> Candidates:
    """Without the columns that a wildcard let in and that say the outcome over again, whatever they are called."""
    positions = [at for at, name in enumerate(columns) if not is_radiomic(name) and name not in named]
    known = ~np.isnan(y)
    frame = pd.DataFrame(x[known][:, positions], columns=[columns[at] for at in positions])
    restating = set(frame.columns[restates_outcome(frame, y[known] == 1)])
    kept = [name for name in columns if name not in restating]
    return Candidates(kept, _stayed_out(restating, "all but restated the outcome"))


def restates_outcome(frame: pd.DataFrame, event: Flags) -> Flags:
    """For each column: it separates the outcomes, or has one value or gap for one outcome and seldom for the other."""
    ranks = frame.rank(pct=True)
    auc = 0.5 + ranks[event].mean() - ranks[~event].mean()
    telling = (auc - 0.5).abs() >= _RESTATES - 0.5
    for side in (event, ~event):
        for shared in (frame == frame[side].median(), frame.isna()):
            telling |= (shared[side].mean() >= 0.85) & (shared[~side].mean() <= 0.15)
    return telling.to_numpy(dtype=bool)


def without_scarce_blocks(table: FeatureTable, columns: list[str], rows: Flags) -> Candidates:
    """A patient without an image cannot be scored. Rather than lose over a fifth, the images most often absent go."""
    block_of = feature_blocks(columns)
    examples = {block: name for name, block in block_of.items()}
    lacking = pd.DataFrame(table.absent(list(examples.values()))[rows], columns=list(examples))
    dropped = []
    while (~lacking.any(axis=1)).mean() < _COMPLETE_SHARE and lacking.sum().nunique() > 1:
        counts = lacking.sum()
        scarcest = counts[counts == counts.max()]
        dropped += [f"{block} ({count})" for block, count in scarcest.items()]
        lacking = lacking.drop(columns=scarcest.index)
    if not dropped:
        return Candidates(columns, [])
    kept = [name for name in columns if name not in block_of or block_of[name] in lacking]
    return Candidates(
        kept, [f"Features were left out where many patients lack the image or region: {listed(dropped)}."]
    )
