"""The gate for a cohort: what shows only when patients are compared, and then each patient's verdict."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rectal_radiomics.cohort.gate.acceptance import apply_acceptance
from rectal_radiomics.cohort.gate.contents import image_name
from rectal_radiomics.cohort.gate.evidence import Fingerprint, Inspection, VisitEvidence
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.cohort.gate.scope import Scope
from rectal_radiomics.cohort.table import Patient
from rectal_radiomics.findings import Finding, stops
from rectal_radiomics.names import contours_behind
from rectal_radiomics.tables.identity import loose_id
from rectal_radiomics.wording import counted

_SAME_TUMOUR_MM = 10
_CHECK_PATHS = "check the paths in the table."


def cohort_findings(
    patients: Sequence[Patient], inspections: Sequence[Inspection], scope: Scope
) -> dict[str, list[Finding]]:
    """Each patient's findings, their own and those from comparing them with the others, with acceptance applied."""
    found = {inspection.patient: list(inspection.findings) for inspection in inspections}
    compared = [*_shared_images(inspections), *_missing(inspections, scope), *_alike_ids(inspections)]
    if scope.only is None and scope.extraction and scope.extraction.sets_for("adc"):
        compared += _mixed_adc(patients)
    for finding in compared:
        found[finding.patient].append(finding)
    return {patient.id: apply_acceptance(found[patient.id], patient.accepted) for patient in patients}


@dataclass(frozen=True)
class _Holder:
    """A visit that has a certain image."""

    inspection: Inspection
    visit: VisitEvidence
    image: Fingerprint

    @property
    def is_named_in_path(self) -> bool:
        pattern = rf"(?<![^\W_]){re.escape(self.inspection.patient)}(?![^\W_])"
        return self.image.file is not None and re.search(pattern, "/".join(self.image.file.parts[-3:])) is not None

    @property
    def is_stopped(self) -> bool:
        return stops(self.inspection.findings)


def _shared_images(inspections: Sequence[Inspection]) -> Iterator[Finding]:
    holders: dict[str, dict[str, _Holder]] = defaultdict(dict)
    for inspection in inspections:
        for visit in inspection.visits:
            for image in visit.images:
                holders[image.digest].setdefault(inspection.patient, _Holder(inspection, visit, image))
    for group in holders.values():
        if len(group) > 1:
            yield from _shared_image(list(group.values()), everyone=len(group) == len(inspections))


def _shared_image(group: list[_Holder], everyone: bool) -> Iterator[Finding]:
    """One image is one patient's. Unless something shows whose, it stops all who have it."""
    owners = [holder for holder in group if holder.is_named_in_path]
    if len(owners) != 1:
        owners = [holder for holder in group if not holder.is_stopped]
    # One scan under every ID is a trial run, and pyradiomics' batch table lists an image once for each lesion.
    deliberate = (everyone and len(group) > 2) or _are_readings(group)
    for holder in group:
        if owners == [holder]:
            continue
        other = next(each for each in (*owners, *group) if each is not holder)
        cause = (
            f"The {holder.image.name} is identical to the {other.image.name} "
            f"of {other.inspection.patient} ({other.visit.visit})"
        )
        finding = doubt("duplicated", cause, _CHECK_PATHS, sequence=holder.image.name, file=holder.image.file)
        if deliberate or holder.image.name == "image":
            finding = replace(finding, severity="warning")
        yield replace(finding, patient=holder.inspection.patient, visit=holder.visit.visit)


def _are_readings(group: list[_Holder]) -> bool:
    """Whether each row has all the same images with a drawing of its own of one tumour, as in a study of readers."""
    first, drawings = group[0].visit, set()
    for holder in group:
        visit = holder.visit
        if {image.digest for image in visit.images} != {image.digest for image in first.images}:
            return False
        if not (visit.tumour_centre and first.tumour_centre):
            return False
        if math.dist(visit.tumour_centre, first.tumour_centre) > _SAME_TUMOUR_MM:
            return False
        drawings.add(tuple(contour.digest for contour in visit.contours))
    return len(drawings) == len(group)


def _missing(inspections: Sequence[Inspection], scope: Scope) -> Iterator[Finding]:
    """A protocol uses what a cohort has, so a thing is missing when at least half of the patients have it."""
    if scope.extraction is None or scope.only is not None:
        return
    wanted: set[str] = set()
    for region in scope.extraction.regions:
        wanted.update(contours_behind(region))
    for feature_set in scope.extraction.sets:
        wanted.update(map(image_name, feature_set.sequences or ("t2w", "t1w", "adc", "dwi", "dce")))
    seen = [each for each in inspections if any(visit.volumes_ml or visit.measurable for visit in each.visits)]
    for visit in scope.extraction.visits:
        given: dict[str, set[str]] = {}
        counts: Counter[str] = Counter()
        for inspection in seen:
            for each in inspection.visits:
                if each.visit == visit:
                    given[inspection.patient] = wanted.intersection(each.given)
                    counts.update(given[inspection.patient])
        usual = {name for name, count in counts.items() if 2 * count >= len(given)}
        for patient in (inspection.patient for inspection in seen):
            if patient not in given and 2 * len(given) >= len(seen):
                cause = f"There is no {visit} visit, which {len(given)} of {len(seen)} patients have."
                yield Finding("missing", "warning", cause, patient=patient, visit=visit)
            elif patient in given and not usual <= given[patient]:
                lacking = " or ".join(sorted(usual - given[patient]))
                cause = f"There is no {lacking}, which at least half of the patients have at this visit."
                yield Finding("missing", "warning", cause, patient=patient, visit=visit)


def _mixed_adc(patients: Sequence[Patient]) -> Iterator[Finding]:
    """A scanner's map and a fit to its stored DWI differ by a few percent. The rarer kind is named."""
    maps, fits = [], []
    for patient in patients:
        for visit, files in patient.visits.items():
            if "adc" in files.images:
                maps.append((patient.id, visit))
            elif "dwi" in files.images or "dwi2" in files.images:
                fits.append((patient.id, visit))
    if len(fits) <= len(maps):
        rarer, cause = fits, f"ADC is computed from the DWI, and is the scanner's map at {counted(len(maps), 'visit')}"
    else:
        rarer, cause = maps, f"ADC is the scanner's map, and is computed from the DWI at {counted(len(fits), 'visit')}"
    for patient_id, visit in rarer:
        remedy = "give a map for all, or empty the column adc."
        yield Finding("mixed", "warning", cause, remedy, patient=patient_id, visit=visit, sequence="adc")


def _alike_ids(inspections: Sequence[Inspection]) -> Iterator[Finding]:
    first: dict[tuple[str, ...], str] = {}
    for patient in (inspection.patient for inspection in inspections):
        other = first.setdefault(loose_id(patient), patient)
        if other != patient:
            cause = f"The ID differs from {other} only in case, spaces, dashes or zeros"
            yield Finding("duplicated", "warning", cause, "if they are one patient, use one ID.", patient=patient)
