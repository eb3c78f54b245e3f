"""What shows only when visits are compared: gaps, copies and swapped visits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rectal_radiomics.cohort.gate.checks import Inspection
from rectal_radiomics.features.protocol import Extraction
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.sequences import family
from rectal_radiomics.names import VISITS


def compare(inspections: Sequence[Inspection], extraction: Extraction) -> Iterator[Finding]:
    patients: dict[str, dict[str, Inspection]] = defaultdict(dict)
    for each in inspections:
        patients[each.patient][each.visit] = each
    yield from _missing(patients, extraction)
    yield from _copies(inspections)
    yield from _alike_ids(patients)
    for patient, visits in patients.items():
        before, after = (visits[v].volumes_ml.get("tumour", 0) if v in visits else 0 for v in ("pre", "post"))
        if before and after > 1.5 * before:
            message = f"The tumour grew from {before:.1f} to {after:.1f} mL; check that the visits are not swapped."
            yield Finding("implausible", "warning", message, patient=patient, visit="post")


def _missing(patients: dict[str, dict[str, Inspection]], extraction: Extraction) -> Iterator[Finding]:
    """A protocol uses what a cohort has, so a thing is missing when at least half of the patients have it."""
    named = {name for each in extraction.sets for name in each.sequences or ("t2w", "t1w", "adc", "dwi", "dce")}
    wanted = {*extraction.regions, *("dce" if family(name) == "dce" else name for name in named)}
    for visit in (visit for visit in VISITS if visit in extraction.visits):
        present = [visits[visit] for visits in patients.values() if visit in visits]
        counts = Counter(name for each in present for name in each.given & wanted)
        for patient, visits in patients.items():
            if visit not in visits and 2 * len(present) >= len(patients):
                message = f"There is no {visit} visit, which {len(present)} of {len(patients)} patients have."
                yield Finding("missing", "warning", message, patient=patient, visit=visit)
        for each in present:
            if lacking := sorted(name for name in counts.keys() - each.given if 2 * counts[name] >= len(present)):
                message = f"There is no {' or '.join(lacking)}, which at least half of the patients have at this visit."
                yield Finding("missing", "warning", message, patient=each.patient, visit=visit)
    for patient, visits in patients.items():
        if not any(each.blocks for each in visits.values()):
            regions, when = " or ".join(extraction.regions), " or ".join(extraction.visits)
            images = ", ".join(sorted(wanted - set(extraction.regions)))
            message = f"There is nothing to extract; give a {regions} contour and one of {images} at the {when} visit."
            yield Finding("missing", "error", message, patient=patient, visit=next(iter(visits)))


def _copies(inspections: Sequence[Inspection]) -> Iterator[Finding]:
    first: dict[str, tuple[Inspection, str]] = {}
    for each in inspections:
        for name, digest in (each.images | each.contours).items():
            original, its_name = first.setdefault(digest, (each, name))
            if original is not each or its_name != name:
                whose = f"{original.patient} ({original.visit})"
                message = f"The {name} is identical to the {its_name} of {whose}; check the paths in the table."
                yield Finding("duplicated", "warning", message, patient=each.patient, visit=each.visit)


def _alike_ids(patients: dict[str, dict[str, Inspection]]) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for patient, visits in patients.items():
        other = first.setdefault(re.sub(r"(?<!\d)0+(?=\d)|\s", "", patient.casefold()), patient)
        if other != patient:
            message = f"The ID differs from {other} only in case, spaces or zeros; if they are one patient, use one ID."
            yield Finding("duplicated", "warning", message, patient=patient, visit=next(iter(visits)))
