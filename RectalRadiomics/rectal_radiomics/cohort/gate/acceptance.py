"""Accepting a finding: by its key in the cohort table's column ``accept``, or with a flag."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from rectal_radiomics.cohort.gate.kinds import ACCEPTABLE_KINDS, CONTOUR_KINDS
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding

ACCEPTED = "accepted_findings"
"""The column in which a features table and a table of predictions record what was accepted."""

Accepted = Mapping[str, Collection[str]]
"""One patient's accepted keys, by visit."""


def read_keys(text: str, place: str) -> tuple[str, ...]:
    """The keys in a cell or a flag. ``place`` says in a refusal where the text came from."""
    keys = _split(text)
    for key in keys:
        if key.partition(":")[0] not in ACCEPTABLE_KINDS:
            raise InputError(
                f"'{key}' in {place} is no finding that can be accepted",
                f"copy the key from the finding's message; it starts with one of {', '.join(ACCEPTABLE_KINDS)}.",
            )
    return keys


def with_key(cell: str, key: str) -> str:
    """An ``accept`` cell that accepts one more finding."""
    return " ".join(dict.fromkeys((*_split(cell), key)))


def without_contour_keys(cell: str) -> str:
    """An ``accept`` cell for contours that have been drawn anew, and so need a new look."""
    return " ".join(key for key in _split(cell) if key.partition(":")[0] not in CONTOUR_KINDS)


def apply_acceptance(findings: Iterable[Finding], accepted: Accepted) -> list[Finding]:
    """One patient's findings, with the accepted ones turned into notes."""
    judged = []
    for finding in findings:
        if finding.acceptable and _is_accepted(finding, accepted):
            finding = replace(finding, severity="note", accepted=True)
        judged.append(finding)
    return judged


def accepted_text(findings: Iterable[Finding]) -> str:
    """What a results table records of one patient's accepted findings, such as ``pre/stray:tumour``."""
    keys = ["/".join(filter(None, (finding.visit, finding.key))) for finding in findings if finding.accepted]
    return " ".join(dict.fromkeys(keys))


def flagged_keys(flags: str | Sequence[str], patients: Sequence[str]) -> dict[str, list[str]]:
    """Each patient's keys from ``--accept``, given as PATIENT=KEY, or as KEY where there is one patient."""
    if isinstance(flags, str):
        flags = [flags]
    keys: dict[str, list[str]] = {}
    for flag in flags:
        patient, named, text = flag.rpartition("=")
        if not named and len(patients) > 1:
            raise InputError(
                f"--accept {flag} does not say which of the {len(patients)} patients it is for",
                f"write PATIENT={flag}, or use the table's column accept.",
            )
        if not named:
            patient = patients[0]
        if patient not in patients:
            raise InputError(f"--accept names '{patient}', who is not in the table", "copy the ID from the table.")
        keys.setdefault(patient, []).extend(read_keys(text, "--accept"))
    return keys


def _is_accepted(finding: Finding, accepted: Accepted) -> bool:
    """A key on a visit's row is for that visit."""
    return any(finding.visit in (visit, "") and finding.is_named_in(keys) for visit, keys in accepted.items())


def _split(text: str) -> tuple[str, ...]:
    spelt = re.sub(r"\s*:\s*", ":", text.casefold().replace("tumor", "tumour"))
    return tuple(re.findall(r"[^\s,;]+", spelt))
