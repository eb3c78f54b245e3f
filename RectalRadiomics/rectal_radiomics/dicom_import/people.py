"""Telling patients apart, and keeping their names and birth dates out of all that is written."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rectal_radiomics.imaging.dicom.headers import Person, Series

_PLACEHOLDERS = re.compile(r"anon\w*|patient|case|subject|unknown|none|name|test|rect\w*|study", re.IGNORECASE)


@dataclass(frozen=True)
class Identity:
    """The ID that a patient goes by in the output."""

    id: str
    note: str
    private: tuple[str, ...]
    """Patterns for what must not be written."""

    def scrub(self, text: str) -> str:
        """Free text from a header, such as a series' name, as one line that is safe to write."""
        text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
        return re.sub("|".join(self.private), "***", text, flags=re.IGNORECASE) if self.private else text


def identify(series: Iterable[Series]) -> dict[tuple[Person, str], Identity]:
    """The identity for each person and study UID. The patient ID is kept, to join clinical data, where it is safe."""
    by_id: dict[str, set[tuple[Person, str]]] = defaultdict(set)
    for each in series:
        by_id[each.person.id].add((each.person, each.study_uid))
    identities: dict[tuple[Person, str], Identity] = {}
    for patient_id, studies in by_id.items():
        people = _people(patient_id, sorted(studies))
        for own in people:
            private = tuple(sorted({p for person, _ in own for p in _private(person)}, key=lambda p: (-len(p), p)))
            if not patient_id:
                note = "the files have no patient ID"
            elif len(people) > 1:
                note = "the patient ID is shared with someone of another name or birth date"
            elif private and re.search("|".join(private), patient_id, re.IGNORECASE):
                note = "the patient ID holds the name or birth date"
            else:
                note = ""
            # From the study's UID: a hash of a name or a date could be reversed by trying them all.
            alias = "patient-" + hashlib.sha256(min(uid for _, uid in own).encode()).hexdigest()[:8]
            identities |= dict.fromkeys(own, Identity(alias if note else patient_id, note, private))
    return identities


def _people(patient_id: str, studies: Sequence[tuple[Person, str]]) -> list[list[tuple[Person, str]]]:
    """Under one ID, birth dates tell people apart. Names, which change and are misspelt, do so only without them."""
    births = {person.birth_date for person, _ in studies} - {""}
    names = {_letters(person.name) for person, _ in studies} - {""}
    if patient_id and (len(births) == 1 or (not births and len(names) <= 1)):
        return [list(studies)]
    people = defaultdict(list)
    for person, uid in studies:
        who = person.birth_date if patient_id and births else (person.birth_date, _letters(person.name))
        anonymous = not patient_id and not person.birth_date and not _private(person)
        people[(who, uid) if anonymous else who].append((person, uid))
    return list(people.values())


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _private(person: Person) -> list[str]:
    patterns = []
    words = [word for word in re.findall(r"[^\W\d_]{2,}", person.name) if not _PLACEHOLDERS.fullmatch(word)]
    # Anonymisers put a code such as RC-001 in place of the name, and often the same one as the ID.
    coded = re.search(r"\d", person.name) and (len(words) < 2 or ("^" not in person.name and person.name == person.id))
    for word in [] if coded else words:
        # A short name, such as Li, is also part of ordinary words.
        patterns.append(rf"(?<![a-z]){word}(?![a-z])" if len(word) < 4 and word.isascii() else word)
    if date := re.fullmatch(r"(\d\d)(\d\d)\W?(\d\d)\W?(\d\d)", person.birth_date):
        century, year, month, day = date.groups()
        year = f"(?:{century})?{year}"
        patterns += [r"[-./_ ]?".join(order) for order in ((year, month, day), (day, month, year), (month, day, year))]
    return patterns
