"""Which series of an examination takes each role. Between equals, none does."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import inf

from rectal_radiomics.imaging import series_kinds as kinds
from rectal_radiomics.imaging.dicom.stacks import Stack, joined, same_acquisition

Candidate = tuple[Stack, ...]
"""One image, which is several series where each phase or b-value has its own."""

Preference = tuple[Callable[[Candidate], bool], str]
"""A test that the better candidates pass, and what to say of those that fail it."""


@dataclass(frozen=True)
class Choice:
    """For each role the chosen image, or several equal ones; and why each other series was passed over."""

    roles: dict[str, list[Candidate]]
    passed_over: dict[Stack, str]


def choose(stacks: Sequence[Stack], contoured: Collection[str]) -> Choice:
    """``contoured`` holds the UIDs of the series that someone has drawn on, which is the best evidence there is."""
    choice = Choice({}, {})
    by_kind: dict[str, list[Stack]] = defaultdict(list)
    for stack in stacks:
        kind = kinds.kind_of(stack, stack.series.uid in contoured)
        by_kind[kind.name].append(stack)
        if not kind.name:
            choice.passed_over[stack] = kind.reason

    def decide(role: str, candidates: list[Candidate], *preferences: Preference) -> None:
        drawn = (lambda c: any(s.series.uid in contoured for s in c), "the contours were drawn on another series")
        axial = (lambda c: kinds.plane(c[0]) == "axial", "another is axial")
        for better, reason in (drawn, axial, *preferences):
            if kept := [candidate for candidate in candidates if better(candidate)]:
                for candidate in candidates:
                    if candidate not in kept:
                        choice.passed_over.update(dict.fromkeys(candidate, reason))
                candidates = kept
        if candidates:
            choice.roles[role] = candidates

    decide("t2w", _each(by_kind["t2w"]), _TWO_DIMENSIONAL, _finest(by_kind["t2w"]))
    decide("adc", _each(by_kind["adc"]))
    decide("dwi", _diffusion(by_kind["dwi"]), _SEVERAL_B_VALUES, _behind(choice.roles.get("adc", [])))
    dynamic = [group for group in _acquisitions(by_kind["t1w"]) if _is_dynamic(group)]
    decide(
        "dce", dynamic, (lambda c: kinds.component(c[0].series) != "in-phase", "the water image was taken"), _LONG_RUN
    )
    static, enhanced = _before_and_after_contrast(by_kind["t1w"], dynamic, stacks)
    choice.passed_over.update(dict.fromkeys(enhanced, "T1w after contrast, and not part of the DCE run"))
    decide("dce2", [] if dynamic else _each(enhanced), _finest(enhanced))
    decide("t1w", _each(static), _NOT_FAT_SUPPRESSED, _SPIN_ECHO, _finest(static))
    for candidates in choice.roles.values():
        for stack in (stack for candidate in candidates for stack in candidate):
            choice.passed_over.pop(stack, None)
    return choice


_TWO_DIMENSIONAL: Preference = (lambda c: "3D" not in c[0].series.technique, "3D, and the studies used 2D T2w")
_SEVERAL_B_VALUES: Preference = (lambda c: joined(c).repeats > 1, "another DWI has several b-values")
_LONG_RUN: Preference = (lambda c: joined(c).repeats > 2, "another run has more than two phases")
_NOT_FAT_SUPPRESSED: Preference = (lambda c: not kinds.fat_suppressed(c[0].series), "another T1w keeps the fat")
_SPIN_ECHO: Preference = (lambda c: "SE" in c[0].series.technique, "another T1w is a spin echo")


def _each(stacks: Sequence[Stack]) -> list[Candidate]:
    return [(stack,) for stack in stacks]


def _voxel_mm3(stack: Stack) -> float:
    return stack.series.pixel_mm[0] * stack.series.pixel_mm[1] * stack.slice_mm


def _finest(stacks: Sequence[Stack]) -> Preference:
    """The high-resolution series, as against an overview of the pelvis. Small differences decide nothing."""

    def fine(candidate: Candidate) -> bool:
        alike = [s for s in stacks if ("3D" in s.series.technique) == ("3D" in candidate[0].series.technique)]
        return _voxel_mm3(candidate[0]) < 1.5 * min(map(_voxel_mm3, alike))

    return fine, "another has clearly smaller voxels"


def _behind(maps: Sequence[Candidate]) -> Preference:
    def source(candidate: Candidate) -> bool:
        return any(same_acquisition(candidate[0], adc[0], any_component=True) for adc in maps)

    return source, "the ADC map was made from another DWI"


def _acquisitions(stacks: Sequence[Stack]) -> list[Candidate]:
    groups: list[list[Stack]] = []
    for stack in stacks:
        alike = (g for g in groups if same_acquisition(g[0], stack) and _same_contrast(g[0], stack))
        group = next(alike, None)
        if group is None:
            groups.append([stack])
        else:
            group.append(stack)
    return [tuple(group) for group in groups]


def _same_contrast(first: Stack, second: Stack) -> bool:
    a, b = ((kinds.component(s.series), kinds.fat_suppressed(s.series), s.series.echo) for s in (first, second))
    return a == b


def _diffusion(stacks: Sequence[Stack]) -> list[Candidate]:
    """Series of one b-value each are one DWI, unless a b-value repeats."""
    candidates = _each([stack for stack in stacks if len(stack.b_values) != 1])
    for group in _acquisitions([stack for stack in stacks if len(stack.b_values) == 1]):
        candidates += [group] if len({stack.b_values[0] for stack in group}) == len(group) else _each(group)
    return candidates


def _is_dynamic(group: Candidate) -> bool:
    """Two like series with no sign of contrast are one T1w, repeated."""
    series = [stack.series for stack in group]
    signs = any(kinds.says_contrast(s) or kinds.named(s, r"dyn\w*|dce") for s in series)
    signs = signs or len({s.contrast_agent for s in series}) > 1
    phases = sum(stack.repeats for stack in group)
    return phases > 2 or (phases == 2 and (signs or len(group) == 1))


def _before_and_after_contrast(
    t1w: Sequence[Stack], dynamic: Sequence[Candidate], examination: Sequence[Stack]
) -> tuple[list[Stack], list[Stack]]:
    """The T1w series outside the DCE runs. A run's own first series counts as well if its name says "pre"."""
    phases = {stack for group in dynamic for stack in group}
    marked = [s for s in t1w if kinds.says_contrast(s.series) or (s in phases and not kinds.says_unenhanced(s.series))]
    injection = min((stack.series.number for stack in marked), default=inf)
    # Some scanners note the agent on every series of the examination, so it counts only when it varies.
    telling = not all(stack.series.contrast_agent for stack in examination)
    before: list[Stack] = []
    after: list[Stack] = []
    for stack in t1w:
        series = stack.series
        if kinds.says_unenhanced(series) and stack.repeats == 1:
            before.append(stack)
        elif stack not in phases:
            late = stack in marked or series.number > injection or (telling and series.contrast_agent)
            (after if late else before).append(stack)
    return before, after
