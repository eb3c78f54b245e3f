"""Telling patients apart, and keeping their names and birth dates out of all that is written."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from rectal_radiomics.imaging.dicom.headers import Person, Series
from rectal_radiomics.imaging.series_names import one_line

_PLACEHOLDERS = re.compile(r"anon\w*|patient|case|subject|unknown|none|name|test|rect\w*|study", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Study:
    """A study, with whom its headers say it is of."""

    person: Person
    uid: str

    @classmethod
    def of(cls, series: Series) -> Self:
        return cls(series.person, series.study_uid)


@dataclass(frozen=True)
class Identity:
    """The ID that a patient goes by in the output."""

    id: str
    note: str
    """Why that is an alias; empty if it is the patient's own."""
    private: str
    """A pattern for what must not be written."""

    def scrub(self, text: str) -> str:
        """Free text from a header, such as a series' name, as one line that is safe to write."""
        if not self.private:
            return one_line(text)
        return re.sub(self.private, "***", one_line(text), flags=re.IGNORECASE)


def identify(series: Iterable[Series]) -> dict[Study, Identity]:
    """Whose each study is. The patient ID is kept, to join clinical data, where that is safe."""
    by_id: dict[str, set[Study]] = defaultdict(set)
    for each in series:
        by_id[each.person.id].add(Study.of(each))
    identities: dict[Study, Identity] = {}
    for patient_id, studies in by_id.items():
        people = _people(patient_id, sorted(studies))
        for own in people:
            identities |= dict.fromkeys(own, _identity(patient_id, own, shared=len(people) > 1))
    return identities


def _identity(patient_id: str, studies: Sequence[Study], *, shared: bool) -> Identity:
    patterns = set()
    for study in studies:
        patterns.update(_private(study.person))
    private = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))
    if not patient_id:
        note = "the files have no patient ID"
    elif shared:
        note = "the patient ID is shared with someone of another name or birth date"
    elif private and re.search(private, patient_id, re.IGNORECASE):
        note = "the patient ID holds the name or birth date"
    else:
        return Identity(patient_id, "", private)
    # From the study's UID: a hash of a name or a date could be reversed by trying them all.
    digest = hashlib.sha256(min(study.uid for study in studies).encode()).hexdigest()
    return Identity(f"patient-{digest[:8]}", note, private)


def _people(patient_id: str, studies: Sequence[Study]) -> list[list[Study]]:
    """Under one ID, birth dates tell people apart. Names, which change and are misspelt, do so only without them."""
    births = {study.person.birth_date for study in studies} - {""}
    names = {_letters(study.person.name) for study in studies} - {""}
    if patient_id and (len(births) == 1 or (not births and len(names) <= 1)):
        return [list(studies)]
    people = defaultdict(list)
    for study in studies:
        person = study.person
        signs = [person.birth_date]
        if not patient_id or not births:
            signs.append(_letters(person.name))
        if not patient_id and not person.birth_date and not _private(person):  # nothing tells, so no two are joined
            signs.append(study.uid)
        people[tuple(signs)].append(study)
    return list(people.values())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _private(person: Person) -> list[str]:
    return _name_patterns(person) + _date_patterns(person.birth_date)


def _name_patterns(person: Person) -> list[str]:
    words = [word for word in re.findall(r"[^\W\d_]{2,}", person.name) if not _PLACEHOLDERS.fullmatch(word)]
    # Anonymisers put a code such as RC-001 in place of the name, and often the same one as the ID.
    is_the_id = "^" not in person.name and person.name == person.id
    if re.search(r"\d", person.name) and (len(words) < 2 or is_the_id):
        return []
    patterns = []
    for word in words:
        if len(word) < 4 and word.isascii():  # A short name, such as Li, is also part of ordinary words.
            patterns.append(rf"(?<![a-z]){word}(?![a-z])")
        else:
            patterns.append(word)
    return patterns


def _date_patterns(birth_date: str) -> list[str]:
    date = re.fullmatch(r"(\d\d)(\d\d)\W?(\d\d)\W?(\d\d)", birth_date)
    if not date:
        return []
    century, year, month, day = date.groups()
    year = f"(?:{century})?{year}"
    return [r"[-./_ ]?".join(order) for order in ((year, month, day), (day, month, year), (month, day, year))]
