"""The same person under two IDs, found by the identifiers that a table still holds."""

from collections import defaultdict
from collections.abc import Sequence

from rectal_radiomics.tables.sheet import Sheet
from rectal_radiomics.tables.site_columns import provenance
from rectal_radiomics.tables.values import is_blank, plain, stage_letter
from rectal_radiomics.tables.vocabulary import BIRTH, PERSONS_NAME, PRIVATE, RECORD_NUMBER

_MOST_IDS = 3
"""What more IDs share than this is an anonymiser's placeholder."""


def same_identifiers(sheet: Sheet, ids: Sequence[str]) -> list[list[str]]:
    """Groups of IDs with one record number at one centre, or with one name and date of birth."""
    private = [header for header in sheet.headers if len(header) < 32 and PRIVATE.occur_in(header)]
    keys = [[header] for header in filter(RECORD_NUMBER.occur_in, private)]
    names, births = list(filter(PERSONS_NAME.occur_in, private)), list(filter(BIRTH.occur_in, private))
    if names and births:
        keys.append([*names, births[0]])
    groups = set()
    for headers in keys:
        if not stage_letter(headers[0], sheet.texts(headers[0])):
            groups |= _sharing(sheet, ids, headers)
    return [list(group) for group in sorted(groups)]


def _sharing(sheet: Sheet, ids: Sequence[str], headers: list[str]) -> set[tuple[str, ...]]:
    holders = defaultdict(set)
    for patient, row in zip(ids, sheet.rows, strict=True):
        texts = [plain(row[header]) for header in headers]
        if len(headers) == 1:  # two hospitals may well use one number
            texts.append(provenance(row).labels.get("centre", "anywhere"))
        if not any(map(is_blank, texts)):
            holders[tuple(texts)].add(patient)
    if len(holders) < 2:
        return set()
    return {tuple(sorted(group)) for group in holders.values() if 1 < len(group) <= _MOST_IDS}
