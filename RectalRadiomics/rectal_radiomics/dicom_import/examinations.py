"""Gathering one patient's series into sessions in the scanner."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rectal_radiomics.imaging.dicom.headers import Series
from rectal_radiomics.imaging.dicom.stacks import Stack


@dataclass
class Examination:
    """The series of one session."""

    date: str
    study_uid: str
    stacks: list[Stack] = field(default_factory=list)
    others: list[Series] = field(default_factory=list)


def examinations_of(stacks: Sequence[Stack], others: Sequence[Series]) -> list[Examination]:
    """By date. Archives sometimes split a session into two studies, which then share their day and their frame."""
    examinations: list[Examination] = []
    known: dict[tuple[str, str], Examination] = {}

    def examination(series: Series) -> Examination:
        keys = [("", series.study_uid)]
        if series.study_date and series.frame_uid:
            keys.append((series.study_date, series.frame_uid))
        found = next((known[key] for key in keys if key in known), None)
        if found is None:
            found = Examination(series.study_date, series.study_uid)
            examinations.append(found)
        known.update(dict.fromkeys(keys, found))
        return found

    for stack in stacks:
        examination(stack.series).stacks.append(stack)
    for series in others:
        examination(series).others.append(series)
    return sorted(examinations, key=lambda each: (each.date, each.study_uid))
