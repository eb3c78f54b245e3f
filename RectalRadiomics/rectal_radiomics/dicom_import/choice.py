"""Which series of an examination takes each role. Between equals, none does."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from math import inf

from rectal_radiomics.imaging.dicom.stacks import Stack, joined, same_acquisition
from rectal_radiomics.imaging.series_kinds import kind_of
from rectal_radiomics.imaging.series_names import says_contrast, says_dynamic, says_unenhanced

Candidate = tuple[Stack, ...]
"""One image, which is several series where each phase or b-value has its own."""


@dataclass(frozen=True)
class Preference:
    """A test that the better candidates pass, and what to say of those that fail it."""

    holds: Callable[[Stack], bool]
    reason: str


_AXIAL = Preference(lambda image: image.traits.plane == "axial", "another is axial")
_TWO_DIMENSIONAL = Preference(lambda image: not _is_3d(image), "3D, and the studies used 2D T2w")
_SEVERAL_B_VALUES = Preference(lambda image: image.repeats > 1, "another DWI has several b-values")
_NOT_IN_PHASE = Preference(lambda image: image.traits.component != "in-phase", "the water image was taken")
_LONG_RUN = Preference(lambda image: image.repeats > 2, "another run has more than two phases")
_KEEPS_FAT = Preference(lambda image: not image.traits.fat_suppressed, "another T1w keeps the fat")
_SPIN_ECHO = Preference(lambda image: "SE" in image.series.technique, "another T1w is a spin echo")


@dataclass(frozen=True)
class Choice:
    """For each role the chosen image, or several equal ones; and why each other series was passed over."""

    contoured: Collection[str]
    roles: dict[str, list[Candidate]] = field(default_factory=dict)
    passed_over: dict[Stack, str] = field(default_factory=dict)

    def decide(self, role: str, candidates: list[Candidate], *preferences: Preference) -> None:
        """Apply the preferences in turn, but for any that no candidate meets."""
        drawn_on = Preference(self._is_contoured, "the contours were drawn on another series")
        for preference in (drawn_on, _AXIAL, *preferences):
            better = [candidate for candidate in candidates if preference.holds(joined(candidate))]
            if not better:
                continue
            for candidate in candidates:
                if candidate not in better:
                    self.passed_over.update(dict.fromkeys(candidate, preference.reason))
            candidates = better
        if candidates:
            self.roles[role] = candidates

    def chosen(self) -> list[Stack]:
        stacks: list[Stack] = []
        for candidates in self.roles.values():
            for candidate in candidates:
                stacks += candidate
        return stacks

    def _is_contoured(self, image: Stack) -> bool:
        return any(part.series.uid in self.contoured for part in image.slices)


def choose(stacks: Sequence[Stack], contoured: Collection[str]) -> Choice:
    """``contoured`` holds the UIDs of the series that someone has drawn on, which is the best evidence there is."""
    choice = Choice(contoured)
    by_kind: dict[str, list[Stack]] = defaultdict(list)
    for stack in stacks:
        kind = kind_of(stack.traits, any_plane=stack.series.uid in contoured)
        by_kind[kind.name].append(stack)
        if not kind.name:
            choice.passed_over[stack] = kind.reason

    choice.decide("t2w", _each(by_kind["t2w"]), _TWO_DIMENSIONAL, _finest(by_kind["t2w"]))
    choice.decide("adc", _each(by_kind["adc"]))
    choice.decide("dwi", _diffusion(by_kind["dwi"]), _SEVERAL_B_VALUES, _source_of(choice.roles.get("adc", [])))

    runs = [group for group in _acquisitions(by_kind["t1w"]) if _is_dynamic(group)]
    choice.decide("dce", runs, _NOT_IN_PHASE, _LONG_RUN)
    unenhanced, enhanced = _before_and_after_contrast(by_kind["t1w"], runs, stacks)
    choice.passed_over.update(dict.fromkeys(enhanced, "T1w after contrast, and not part of the DCE run"))
    if not runs:
        choice.decide("dce2", _each(enhanced), _finest(enhanced))
    choice.decide("t1w", _each(unenhanced), _KEEPS_FAT, _SPIN_ECHO, _finest(unenhanced))

    for stack in choice.chosen():
        choice.passed_over.pop(stack, None)
    return choice


def _each(stacks: Sequence[Stack]) -> list[Candidate]:
    return [(stack,) for stack in stacks]


def _is_3d(stack: Stack) -> bool:
    return "3D" in stack.series.technique


def _voxel_mm3(stack: Stack) -> float:
    return stack.series.pixel_mm[0] * stack.series.pixel_mm[1] * stack.slice_mm


def _finest(stacks: Sequence[Stack]) -> Preference:
    """The high-resolution series, as against an overview of the pelvis. Small differences decide nothing."""

    def is_fine(image: Stack) -> bool:
        alike = [stack for stack in stacks if _is_3d(stack) == _is_3d(image)]
        return _voxel_mm3(image) < 1.5 * min(map(_voxel_mm3, alike))

    return Preference(is_fine, "another has clearly smaller voxels")


def _source_of(maps: Sequence[Candidate]) -> Preference:
    def is_source(image: Stack) -> bool:
        return any(same_acquisition(image, joined(adc), any_component=True) for adc in maps)

    return Preference(is_source, "the ADC map was made from another DWI")


def _acquisitions(stacks: Sequence[Stack]) -> list[Candidate]:
    groups: list[list[Stack]] = []
    for stack in stacks:
        for group in groups:
            if same_acquisition(group[0], stack) and _same_contrast(group[0], stack):
                group.append(stack)
                break
        else:
            groups.append([stack])
    return [tuple(group) for group in groups]


def _same_contrast(first: Stack, second: Stack) -> bool:
    return (
        first.traits.component == second.traits.component
        and first.traits.fat_suppressed == second.traits.fat_suppressed
        and first.series.echo == second.series.echo
    )


def _diffusion(stacks: Sequence[Stack]) -> list[Candidate]:
    """Series of one b-value each are one DWI, unless a b-value repeats."""
    candidates = _each([stack for stack in stacks if len(stack.b_values) != 1])
    for group in _acquisitions([stack for stack in stacks if len(stack.b_values) == 1]):
        if len(joined(group).b_values) == len(group):
            candidates.append(group)
        else:
            candidates += _each(group)
    return candidates


def _is_dynamic(group: Candidate) -> bool:
    """Two like series with no sign of contrast are one T1w, repeated."""
    phases = sum(stack.repeats for stack in group)
    if phases != 2 or len(group) == 1:
        return phases > 1
    named = any(says_contrast(stack.traits.name) or says_dynamic(stack.traits.name) for stack in group)
    return named or group[0].series.contrast_agent != group[1].series.contrast_agent


def _before_and_after_contrast(
    t1w: Sequence[Stack], runs: Sequence[Candidate], examination: Sequence[Stack]
) -> tuple[list[Stack], list[Stack]]:
    """The T1w series outside the DCE runs. A run's own first series counts as well if its name says "pre"."""
    phases: set[Stack] = set().union(*runs)
    enhanced = {stack for stack in t1w if says_contrast(stack.traits.name)}
    enhanced |= {stack for stack in phases if not says_unenhanced(stack.traits.name)}
    injection = min((stack.series.number for stack in enhanced), default=inf)
    # Some scanners note the agent on every series of the examination, so it counts only when it varies.
    agent_tells = not all(stack.series.contrast_agent for stack in examination)
    before: list[Stack] = []
    after: list[Stack] = []
    for stack in t1w:
        series = stack.series
        if says_unenhanced(series.description) and stack.repeats == 1:
            before.append(stack)
        elif stack in phases:
            continue
        elif stack in enhanced or series.number > injection or (agent_tells and series.contrast_agent):
            after.append(stack)
        else:
            before.append(stack)
    return before, after
