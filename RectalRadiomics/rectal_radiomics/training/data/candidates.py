"""Which columns may enter a signature."""

import re
from collections.abc import Collection, Sequence
from fnmatch import translate

import numpy as np

from rectal_radiomics.cohort.feature_table import FeatureTable
from rectal_radiomics.errors import InputError
from rectal_radiomics.names import feature_column
from rectal_radiomics.tables.values import header_key, is_blank, read_number
from rectal_radiomics.training.data.lists import listed
from rectal_radiomics.training.statistics.arrays import Flags
from rectal_radiomics.wording import counted

_MOST_CODES = 6
_COMPLETE_SHARE = 0.8
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[a-z]{3})")  # TimeToDeath, OSmonths
_OUTCOME_WORD = re.compile(
    r"(^|[_-])(outcomes?|target|label|class|pcr|pgr|response|responder|trg|ptrg|yp[tn]|lnm|pni|recurrence|relapse|dead"
    r"|death|died|alive|event|status|surviv\w*|os|dfs|pfs|rfs|follow_?-?up|fu|time|days|months|date|fold|split|mrn)"
    r"\d*([_-]|$)"
)


def matching(columns: Sequence[str], patterns: Sequence[str]) -> list[str]:
    pattern = re.compile("|".join(map(translate, patterns)), re.IGNORECASE)
    return [column for column in columns if column in patterns or pattern.match(column)]


def choose_features(
    table: FeatureTable, patterns: Sequence[str], taken: Collection[str]
) -> tuple[list[str], list[str]]:
    """The candidates and some notes. ``taken`` are the columns with another role, such as the outcome."""
    barred = {*taken, *table.bookkeeping_columns}
    free = [name for name in table.columns if name not in barred]
    radiomic = set(table.radiomic_columns)
    if not patterns:
        return [name for name in free if name in radiomic], []

    # Beside features that we extracted, every other column came from the cohort table and may be an outcome.
    ours = any(map(feature_column, radiomic))
    doubtful = {
        name
        for name in matching(free, patterns)
        if name not in radiomic and name not in patterns and (ours or not _looks_measured(name, table.text(name)))
    }
    allowed = [name for name in free if name not in doubtful]
    for pattern in patterns:
        if not matching(allowed, [pattern]):
            raise InputError(
                f"No feature in {table.sheet.path} matches '{pattern}'; correct the pattern, and put it in quotes."
            )
    note = (
        f"Although --features matches them, {counted(len(doubtful), 'column')} could be outcomes, times, codes or text "
        f"and stayed out: {listed(sorted(doubtful))}. Name one in full, or under --clinical, to use it."
    )
    return matching(allowed, patterns), [note] * bool(doubtful)


def _looks_measured(name: str, texts: Sequence[str]) -> bool:
    """False for what an outcome, grade, survival time, row number or remark looks like."""
    if _OUTCOME_WORD.search(header_key(_WORD_BREAK.sub("_", name))) or _OUTCOME_WORD.search(header_key(name)):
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


def drop_scarce_blocks(table: FeatureTable, columns: list[str], rows: Flags) -> tuple[list[str], Flags, list[str]]:
    """The columns to keep, the rows that have an image and region for all of them, and some notes.

    A patient without an image cannot be scored. Rather than lose over a fifth of them, the images most often absent go.
    """
    block_of = {name: column.block for name in columns if (column := feature_column(name))}
    examples = {block: name for name, block in block_of.items()}
    lacking = dict(zip(examples, table.absent(list(examples.values())).T, strict=True))
    dropped = []
    while True:
        complete = ~np.any([np.zeros(len(rows), dtype=bool), *lacking.values()], axis=0)
        counts = {block: int(absent[rows].sum()) for block, absent in lacking.items()}
        if complete[rows].mean() >= _COMPLETE_SHARE or min(counts.values()) == max(counts.values()):
            break
        for block in [block for block, count in counts.items() if count == max(counts.values())]:
            dropped.append(f"{block} ({counts[block]})")
            del lacking[block]
    note = f"Features were left out where many patients lack the image or region: {listed(dropped)}."
    return (
        [name for name in columns if name not in block_of or block_of[name] in lacking],
        complete,
        [note] * bool(dropped),
    )
