"""The images of one visit: those given, and those derived from them."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging import contrast, diffusion
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.grids import voxel_size
from rectal_radiomics.imaging.reading import is_synthetic, is_volume_file, read_frames, read_header
from rectal_radiomics.imaging.volume import Frames, Grid, Volume

_PHASE = re.compile(r"(dce|sub)([1-9]\d*)")


def family(sequence: str) -> str:
    """The acquisition that a sequence comes from: ``dce`` for ``sub2``, and ``adc`` for all of diffusion."""
    stem = sequence.rstrip("0123456789")
    return {"sub": "dce", "enhancement": "dce", "dwi": "adc"}.get(stem, stem)


def _is_synthetic(source: Path | Frames | Volume) -> bool:
    if isinstance(source, Path):
        return is_synthetic(source)
    return _frames_in(source).volumes[0].synthetic


def _frames_in(source: Path | Frames | Volume) -> Frames:
    if isinstance(source, Path):
        return read_frames(source)
    if isinstance(source, Volume):
        return Frames((source,))
    return source


def _on_one_scale(volumes: Sequence[Volume]) -> tuple[Volume, ...]:
    """Undo the display scaling by which Philips' series differ."""
    gains = [volume.source.gain or 0.0 for volume in volumes]
    if not all(gains) or len(set(gains)) < 2:
        return tuple(volumes)
    return tuple(
        volume.with_array(volume.array * np.float32(gains[0] / gain))
        for volume, gain in zip(volumes, gains, strict=True)
    )


class Sequences:
    """Reads each source once, when a sequence first needs it."""

    def __init__(
        self,
        sources: Mapping[str, Path | Frames | Volume],
        b_values: Sequence[float] = (),
        dce_times: Sequence[float] = (),
    ) -> None:
        self.sources = sources
        self.notes: list[str] = []
        self._b_values, self._dce_times = tuple(b_values), tuple(dce_times)
        self._given: dict[str, Frames] = {}
        self._frames: dict[str, Frames] = {}
        self._images: dict[tuple[str, tuple[float, ...]], Volume] = {}
        self._picked: dict[tuple[float, ...], list[int]] = {}

    @property
    def synthetic(self) -> bool:
        return bool(self.sources) and all(map(_is_synthetic, {**self.sources, **self._given}.values()))

    def has(self, sequence: str) -> bool:
        """Whether there are inputs for a sequence. A damaged file counts, so that using it says what is wrong."""
        if sequence in self.sources and sequence != "dce":
            return True
        if sequence == "adc":
            return self._count("dwi") >= 2
        if sequence == "dwi":
            return self._count("dwi") >= 1
        if sequence == "enhancement":
            return self.has("sub2") or ("dce1" in self.sources and len(self._columns("dce")) > 1)
        phase = _PHASE.fullmatch(sequence)
        if not phase or sequence == "sub1":
            return False
        if "dce" in self.sources:
            return self._count("dce") >= max(int(phase[2]), 2)
        return "dce1" in self.sources and f"dce{phase[2]}" in self.sources

    def image(self, sequence: str, phase_times: Sequence[float] = ()) -> Volume:
        if not _PHASE.fullmatch(sequence):
            phase_times = ()
        key = sequence, tuple(phase_times)
        if key not in self._images:
            if not self.has(sequence):
                raise InputError(f"There is no {sequence} image", "add it to the cohort table.", kind="missing")
            self._images[key] = self._make(*key)
        return self._images[key]

    def acquisition(self, sequence: str) -> Acquisition:
        """How the image behind a sequence was acquired. The voxel size is that of the image as given."""
        if family(sequence) == "dce":
            image = self.frames("dce").volumes[0]
        else:
            image = self.image(sequence)
        pixel_mm, slice_mm = voxel_size(image.grid)
        acquisition = replace(image.source.acquisition, pixel_mm=pixel_mm, slice_mm=slice_mm)
        if sequence == "dwi" or (sequence == "adc" and "adc" not in self.sources):
            return replace(acquisition, b_values=tuple(sorted(set(self.frames("dwi").b_values))))
        return acquisition

    def given(self, column: str) -> Frames:
        """What one cell holds, before anything is derived from it."""
        if column not in self._given:
            self._given[column] = _frames_in(self.sources[column])
        return self._given[column]

    def grids_behind(self, sequence: str, phase_times: Sequence[float] = ()) -> list[Grid]:
        """The grids of all that a sequence is computed from. It is valid only where they overlap."""
        if sequence == "enhancement":
            return [volume.grid for volume in self.frames("dce").volumes]
        if sequence.startswith("sub"):
            return [self.image(name, phase_times).grid for name in ("dce1", sequence.replace("sub", "dce"))]
        if sequence == "adc" and "adc" not in self.sources:
            return [volume.grid for volume in self.frames("dwi").volumes]
        return [self.image(sequence, phase_times).grid]

    def anatomical(self, acquisition: str) -> Volume:
        """The image of an acquisition that shows most anatomy, for aligning it."""
        if acquisition == "dce":
            return self.frames("dce").volumes[-1]
        if self.has(acquisition):
            return self.image(acquisition)
        return self.image("dwi")

    def file(self, sequence: str) -> Path | None:
        source = self.sources.get(self._column_behind(sequence))
        if isinstance(source, Path):
            return source
        return None

    def name(self, sequence: str) -> str:
        """The file behind a sequence, for messages."""
        return str(self.file(sequence) or f"the {self._column_behind(sequence)} image")

    def _column_behind(self, sequence: str) -> str:
        if sequence in self.sources:
            return sequence
        stem = {"dce": "dce", "adc": "dwi"}.get(family(sequence), sequence)
        return next(iter(self._columns(stem)), sequence)

    def frames(self, stem: str) -> Frames:
        """All volumes given as ``dce`` or ``dwi``, in one file or in numbered columns, with what the user typed."""
        if stem not in self._frames:
            self._frames[stem] = self._dce() if stem == "dce" else self._dwi()
        return self._frames[stem]

    def _dwi(self) -> Frames:
        dwi = self._joined("dwi")
        self._require_one_each(self._b_values, "b_values", dwi, "dwi")
        return Frames(dwi.volumes, b_values=self._b_values or dwi.b_values)

    def _dce(self) -> Frames:
        dce = self._joined("dce")
        self._require_one_each(self._dce_times, "dce_times", dce, "dce")
        times = self._dce_times or dce.times
        if len(set(times)) < len(times):
            if self._dce_times:
                raise InputError("Two phases have the same time in dce_times", "give each its own.")
            times = ()
        return contrast.in_time_order(Frames(dce.volumes, times=times))

    def _joined(self, stem: str) -> Frames:
        """The volumes of a stem's columns. Recorded numbers count only where every volume has one."""
        volumes: list[Volume] = []
        b_values: list[float] = []
        times: list[float] = []
        for column in self._columns(stem):
            part = self._read(column)
            volumes += part.volumes
            b_values += part.b_values
            times += part.times
        if len(b_values) != len(volumes):
            b_values = []
        if len(times) != len(volumes):
            times = []
        return Frames(_on_one_scale(volumes), tuple(b_values), tuple(times))

    def _require_one_each(self, typed: Sequence[float], column: str, frames: Frames, stem: str) -> None:
        if typed and len(typed) != len(frames.volumes):
            cause = f"{self.name(stem)} has {len(frames.volumes)} volumes but {column} lists {len(typed)}"
            raise InputError(cause, "give one for each.")

    def _columns(self, stem: str) -> list[str]:
        numbered = [column for column in self.sources if re.fullmatch(rf"{stem}\d+", column)]
        if stem in self.sources and numbered:
            raise InputError(f"Both {stem} and {numbered[0]} are given for one visit", "empty one of the two cells.")
        if stem in self.sources:
            return [stem]
        return sorted(numbered, key=lambda column: int(column[len(stem) :]))

    def _count(self, stem: str) -> float:
        if stem in self._frames:
            return len(self._frames[stem].volumes)
        source = self.sources.get(stem)
        if source is None:
            return len(self._columns(stem))
        try:
            if isinstance(source, Path) and is_volume_file(source) and stem not in self._given:
                return read_header(source).frames
            return len(self.given(stem).volumes)
        except InputError:
            return math.inf

    def _read(self, column: str) -> Frames:
        frames = self.given(column)
        if len(frames.volumes) > 1 and column != "dce" and not column.startswith("dwi"):
            raise InputError(
                f"{self.name(column)} holds {len(frames.volumes)} volumes where {column} needs one",
                "give phases in the column dce and b-values in the column dwi.",
            )
        return frames

    def _make(self, sequence: str, phase_times: tuple[float, ...]) -> Volume:
        name = self.name(sequence)
        if sequence == "adc" and "adc" in self.sources:
            return diffusion.standard_adc(self._read("adc").volumes[0], name)
        if sequence == "adc":
            adc = diffusion.compute_adc(self.frames("dwi"), name)
            b_values = ", ".join(f"{b:g}" for b in sorted(set(self.frames("dwi").b_values)))
            self.notes.append(f"ADC was computed from b = {b_values}.")
            return adc
        if sequence == "dwi":
            return diffusion.highest_b(self.frames("dwi"))
        if sequence == "enhancement":
            return contrast.enhancement(self.frames("dce").volumes)
        phase = _PHASE.fullmatch(sequence)
        if not phase:
            return self._read(sequence).volumes[0]
        image = self._phase(int(phase[2]), phase_times)
        if phase[1] == "sub":
            return contrast.subtract(image, self._phase(1, ()))
        return image

    def _phase(self, number: int, phase_times: tuple[float, ...]) -> Volume:
        dce = self.frames("dce")
        if "dce" not in self.sources and "dce1" not in self.sources and not (phase_times and dce.times):
            phase_times = ()  # a lone contrast-enhanced image is the phase that its column says
        if phase_times and number > 1:
            if number > 1 + len(phase_times):
                raise InputError(
                    f"The protocol uses dce{number} but gives no time for it", "add one to its phase times."
                )
            if phase_times not in self._picked:
                self._picked[phase_times], note = contrast.pick_phases(dce, phase_times, self.name("dce"))
                self.notes.append(note)
            return dce.volumes[self._picked[phase_times][number - 1]]
        if "dce" in self.sources:
            return dce.volumes[number - 1]
        return dce.volumes[self._columns("dce").index(f"dce{number}")]
