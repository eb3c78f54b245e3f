"""The series that a reader looks at while contouring, and that nothing is measured on."""

from collections.abc import Sequence

from rectal_radiomics.dicom_import.choice import Choice
from rectal_radiomics.imaging.dicom.stacks import Stack, joined
from rectal_radiomics.imaging.series_kinds import CALCULATED_B, kind_of


def views_in(choice: Choice) -> dict[str, Stack]:
    """Of the series that were passed over: a sagittal T2w, and a DWI with a higher b-value than the chosen one."""
    spare = [stack for stack in choice.passed_over if not stack.damaged]
    views = {}
    sagittal = [stack for stack in spare if _is_sagittal_t2w(stack)]
    if sagittal:
        views["sagittal"] = max(sagittal, key=_sharpness)
    chosen_b = max((_highest_b(joined(candidate)) for candidate in choice.roles.get("dwi", [])), default=0)
    higher = _weighted_above(spare, chosen_b)
    if higher:
        views["high_b"] = max(higher, key=lambda stack: (_highest_b(stack), stack.series.number))
    return views


def _is_sagittal_t2w(stack: Stack) -> bool:
    traits = stack.traits
    return traits.plane == "sagittal" and stack.repeats == 1 and kind_of(traits, any_plane=True).name == "t2w"


def _sharpness(stack: Stack) -> tuple[float, int]:
    """The finest pixels; of equals the later, since a scan is repeated when the first was spoilt."""
    return -round(stack.source.acquisition.pixel_mm or 0, 2), stack.series.number


def _highest_b(stack: Stack) -> float:
    return max(stack.b_values, default=0)


def _weighted_above(stacks: Sequence[Stack], b_value: float) -> list[Stack]:
    higher = []
    for stack in stacks:
        kind = kind_of(stack.traits)
        is_diffusion = kind.name == "dwi" or (kind == CALCULATED_B and stack.traits.plane == "axial")
        if is_diffusion and _highest_b(stack) > b_value:
            higher.append(stack)
    return higher
