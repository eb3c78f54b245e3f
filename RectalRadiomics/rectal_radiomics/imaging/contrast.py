"""DCE: when the contrast arrives, which phase is which, and subtraction."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.grids import canonical, resample
from rectal_radiomics.imaging.volume import Frames, Volume

MAX_ARRIVAL_GAP = 90.0
"""Seconds between the last unenhanced and the first enhanced phase, past which the arrival is unknown."""

TYPE_TIMES = "type each phase's seconds after contrast in the column dce_times, negative for those before it"


def in_time_order(dce: Frames) -> Frames:
    """The phases sorted by their times, where these are known."""
    if not dce.times:
        return dce
    order = np.argsort(dce.times, kind="stable")
    return Frames(tuple(dce.volumes[n] for n in order), times=tuple(dce.times[n] for n in order))


def first_enhanced(phases: Sequence[Volume]) -> int | None:
    """The index of the first phase with contrast in it; None where the signal never rises."""
    coarse = np.array([_block_means(resample(phase, phases[0].grid)) for phase in phases])
    rises = coarse - coarse[0]
    peak = rises[rises.mean(axis=1).argmax()]
    enhancing = peak >= np.percentile(peak, 90)
    rise = rises[:, enhancing].mean(axis=1)
    # Motion and noise lower the signal in some places as much as they raise it in others; contrast does not.
    fall = -peak[peak <= np.percentile(peak, 10)].mean()
    if rise.max() - max(fall, 0) <= 0.05 * abs(coarse[0, enhancing].mean()):
        return None
    return int(np.argmax(rise > 0.1 * rise.max()))


def arrival_time(dce: Frames, phase_times: Sequence[float], name: str) -> float:
    """The time of the last phase before the signal rises. Times that start below zero already count from it."""
    if dce.times[0] < 0:
        return 0.0
    first = first_enhanced(dce.volumes)
    if first is None:
        raise InputError(f"No phase of {name} is brighter than its first", "start it with the image before contrast.")
    gap = dce.times[first] - dce.times[first - 1]
    if gap <= MAX_ARRIVAL_GAP:
        return dce.times[first - 1]
    if first == 1 and len(dce.volumes) == 1 + len(phase_times):  # as without times, but their intervals are checked
        return dce.times[1] - phase_times[0]
    raise InputError(f"In {name} the contrast arrived at some time during a pause of {gap:.0f} s", f"{TYPE_TIMES}.")


def pick_phases(dce: Frames, phase_times: Sequence[float], name: str) -> tuple[list[int], str]:
    """The index of the unenhanced phase and of the phase nearest each time after arrival, and a note that says so."""
    wanted = ", ".join(f"{time:g}" for time in phase_times)
    if not dce.times:
        if len(dce.volumes) != 1 + len(phase_times):
            raise InputError(
                f"{name} has {len(dce.volumes)} phases without times, and the protocol needs one before contrast "
                f"and one at each of {wanted} s",
                f"{TYPE_TIMES}.",
            )
        return list(range(len(dce.volumes))), f"The DCE phases have no times, and were taken to be at {wanted} s."
    after = np.array(dce.times) - arrival_time(dce, phase_times, name)
    picked = [0]
    for time in phase_times:
        nearest = int(np.argmin(np.where(after > 0, np.abs(after - time), np.inf)))
        if nearest in picked or abs(after[nearest] - time) > max(20, time / 2):
            found = ", ".join(f"{seconds:.0f}" for seconds in after[after > 0][:12])
            raise InputError(
                f"{name} has no phase of its own near {time:g} s after contrast (it has {found or 'none'} s)",
                "correct dce_times, or use a protocol with other times.",
            )
        picked.append(nearest)
    found = ", ".join(f"{after[n]:.0f}" for n in picked[1:])
    return picked, f"For {wanted} s after contrast, the DCE phases at {found} s were taken."


def subtract(phase: Volume, unenhanced: Volume) -> Volume:
    """The rise in signal, on the unenhanced image's grid; negative where signal falls."""
    return unenhanced.with_array(
        np.subtract(resample(phase, unenhanced.grid).array, unenhanced.array, dtype=np.float32)
    )


def enhancement(phases: Sequence[Volume]) -> Volume:
    """The largest rise over the first phase in each voxel."""
    largest = subtract(phases[1], phases[0])
    for phase in phases[2:]:
        np.maximum(largest.array, subtract(phase, phases[0]).array, out=largest.array)
    return largest


def _block_means(volume: Volume) -> NDArray[np.float32]:
    """Means over 8 x 8 voxels in each slice, to quieten noise."""
    values = canonical(volume).array
    if values.dtype.kind == "f":
        values = np.nan_to_num(values)
    step = min(8, *values.shape[1:])
    slices, rows, columns = values.shape[0], values.shape[1] // step, values.shape[2] // step
    strips = values[:, : rows * step, : columns * step].reshape(slices, rows, step, -1).sum(axis=2, dtype=np.float32)
    return np.asarray(strips.reshape(-1, step) @ np.full(step, 1 / step**2, np.float32))
