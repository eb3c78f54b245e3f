"""The gate's findings about the patient on screen, and accepting them."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from rectal_radiomics.cohort.gate.acceptance import with_key, without_contour_keys
from rectal_radiomics.errors import InputError
from rectal_radiomics.findings import Finding
from RectalRadiomicsLib.scene.contours.approval import regionDigests
from RectalRadiomicsLib.scene.state.patient import State, Visit


def acceptedKeys(visit: Visit) -> list[str]:
    """What was accepted of a drawing says nothing of the next, so those keys lapse when the contours change."""
    cell = visit.accepted
    if cell and visit.acceptedFor != regionDigests(visit):
        cell = without_contour_keys(cell)
    return cell.split()


def allAcceptedKeys(state: State) -> set[str]:
    return set().union(*map(acceptedKeys, state.visits.values()))


def setAccepted(visit: Visit, keys: Iterable[str]) -> None:
    visit.accepted = " ".join(keys)
    visit.acceptedFor = regionDigests(visit)


def accept(state: State, finding: Finding) -> None:
    if not finding.acceptable:
        raise InputError(f"This cannot be accepted: {finding.cause}", finding.remedy)
    visit = _visitsOf(state, finding)[0]
    setAccepted(visit, with_key(" ".join(acceptedKeys(visit)), finding.acceptance).split())


def withdraw(state: State, finding: Finding) -> None:
    for visit in _visitsOf(state, finding):
        setAccepted(visit, [key for key in acceptedKeys(visit) if not finding.is_named_in([key])])


def _visitsOf(state: State, finding: Finding) -> list[Visit]:
    if finding.visit:
        return [state.visits[finding.visit]]
    return state.imaged or [state.pre]


def holdsBack(finding: Finding) -> bool:
    """Whether it stops the patient, or keeps an image's features out, until it is dealt with."""
    return finding.severity == "error" or (finding.withholds and not finding.accepted)


def judged(finding: Finding, keys: Collection[str]) -> Finding:
    """A finding as it stands with today's keys, whether or not it was accepted when it was made."""
    if not finding.acceptable or not (finding.accepted or holdsBack(finding)):
        return finding
    if finding.is_named_in(keys):
        return replace(finding, severity="note", accepted=True)
    if finding.withholds:
        return replace(finding, severity="warning", accepted=False)
    return replace(finding, severity="error", accepted=False)


def judgedNow(state: State, finding: Finding) -> Finding:
    return judged(finding, set().union(*map(acceptedKeys, _visitsOf(state, finding))))


def noteFindings(visit: Visit, findings: Iterable[Finding]) -> None:
    """Keep those that need a look, for as long as the visit's contours and images stay as they are."""
    wanted = [finding for finding in findings if finding.visit in (visit.name, "")]
    visit.findings = tuple(finding for finding in wanted if finding.severity != "note" or finding.accepted)
    visit.findingsFor = regionDigests(visit)


def currentFindings(state: State, visits: Iterable[Visit]) -> list[Finding]:
    found: list[Finding] = []
    for visit in visits:
        if visit.findings and visit.findingsFor == regionDigests(visit):
            found.extend(judgedNow(state, finding) for finding in visit.findings)
    return list(dict.fromkeys(found))
