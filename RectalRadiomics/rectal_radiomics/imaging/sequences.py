"""The images of one visit: those given, and those derived from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging import contrast, diffusion
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.grids import voxel_size
from rectal_radiomics.imaging.itk_files import itk_reader
from rectal_radiomics.imaging.reading import is_synthetic, read_frames, read_header
from rectal_radiomics.imaging.volume import Frames, Grid, Volume

_PHASE = re.compile(r"(dce|sub)([1-9]\d*)")


def family(sequence: str) -> str:
    """The acquisition that a sequence comes from: ``dce`` for ``sub2``, and ``adc`` for all of diffusion."""
    stem = sequence.rstrip("0123456789")
    return {"sub": "dce", "enhancement": "dce", "dwi": "adc"}.get(stem, stem)


def _is_synthetic(source: Path | Frames) -> bool:
    if isinstance(source, Path):
        return is_synthetic(source)
    return source.volumes[0].synthetic


class Sequences:
    """Reads each source once, when a sequence first needs it."""

    def __init__(
        self, sources: Mapping[str, Path | Frames], b_values: Sequence[float] = (), dce_times: Sequence[float] = ()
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
        return bool(self.sources) and all(map(_is_synthetic, self.sources.values()))

    def has(self, sequence: str) -> bool:
        """Whether there are inputs for a sequence. A damaged file counts, so that using it says what is wrong."""
        if sequence in self.sources and sequence != "dce":
            return True
        if sequence in ("adc", "dwi"):
            return self._count("dwi") >= (2 if sequence == "adc" else 1)
        phase = _PHASE.fullmatch(sequence)
        if sequence == "sub1" or not (phase or sequence == "enhancement"):
            return False
        number = int(phase[2]) if phase else 2
        if "dce" in self.sources:
            return self._count("dce") >= max(number, 2)
        later = [f"dce{number}"] if phase else self._columns("dce")[1:]
        return "dce1" in self.sources and any(column in self.sources for column in later)

    def image(self, sequence: str, phase_times: Sequence[float] = ()) -> Volume:
        key = sequence, tuple(phase_times) if _PHASE.fullmatch(sequence) else ()
        if key not in self._images:
            if not self.has(sequence):
                raise InputError(f"There is no {sequence} image; add it to the cohort table.")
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
            source = self.sources[column]
            self._given[column] = read_frames(source) if isinstance(source, Path) else source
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
        return self.image(acquisition if self.has(acquisition) else "dwi")

    def name(self, sequence: str) -> str:
        """The file behind a sequence, for messages."""
        stem = "dce" if family(sequence) == "dce" else "dwi" if family(sequence) == "adc" else sequence
        column = sequence if sequence in self.sources else next(iter(self._columns(stem)), sequence)
        source = self.sources.get(column)
        return str(source) if isinstance(source, Path) else f"the {column} image"

    def frames(self, stem: str) -> Frames:
        """All volumes given as ``dce`` or ``dwi``, in one file or in numbered columns, with what the user typed."""
        if stem not in self._frames:
            parts = [self._read(column) for column in self._columns(stem)]
            volumes = tuple(volume for part in parts for volume in part.volumes)
            typed, column = (self._dce_times, "dce_times") if stem == "dce" else (self._b_values, "b_values")
            if typed and len(typed) != len(volumes):
                raise InputError(
                    f"{self.name(stem)} has {len(volumes)} volumes but {column} lists {len(typed)}; give one for each."
                )
            recorded = tuple(n for part in parts for n in (part.times if stem == "dce" else part.b_values))
            numbers = typed or (recorded if len(recorded) == len(volumes) else ())
            if stem == "dwi":
                self._frames[stem] = Frames(volumes, b_values=numbers)
            else:
                distinct = len(set(numbers)) == len(numbers)
                if typed and not distinct:
                    raise InputError("Two phases have the same time in dce_times; give each its own.")
                self._frames[stem] = contrast.in_time_order(Frames(volumes, times=numbers if distinct else ()))
        return self._frames[stem]

    def _columns(self, stem: str) -> list[str]:
        numbered = [column for column in self.sources if re.fullmatch(rf"{stem}\d+", column)]
        if stem in self.sources and numbered:
            raise InputError(f"Both {stem} and {numbered[0]} are given for one visit; empty one of the two cells.")
        if stem in self.sources:
            return [stem]
        return sorted(numbered, key=lambda column: int(column[len(stem) :]))

    def _count(self, stem: str) -> float:
        if stem in self._frames:
            return len(self._frames[stem].volumes)
        source = self.sources.get(stem)
        if source is None:
            return len(self._columns(stem))
        if isinstance(source, Frames):
            return len(source.volumes)
        try:
            return read_header(source).frames if itk_reader(source) else len(self.frames(stem).volumes)
        except InputError:
            return float("inf")

    def _read(self, column: str) -> Frames:
        frames = self.given(column)
        if len(frames.volumes) > 1 and column != "dce" and not column.startswith("dwi"):
            raise InputError(
                f"{self.name(column)} holds {len(frames.volumes)} volumes where {column} needs one; "
                "give phases in the column dce and b-values in the column dwi."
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
        return contrast.subtract(image, self._phase(1, ())) if phase[1] == "sub" else image

    def _phase(self, number: int, phase_times: tuple[float, ...]) -> Volume:
        dce = self.frames("dce")
        if "dce" not in self.sources and "dce1" not in self.sources and not (phase_times and dce.times):
            phase_times = ()  # a lone contrast-enhanced image is the phase that its column says
        if phase_times and number > 1:
            if number > 1 + len(phase_times):
                raise InputError(f"The protocol uses dce{number} but gives no time for it; add one to its phase times.")
            if phase_times not in self._picked:
                self._picked[phase_times], note = contrast.pick_phases(dce, phase_times, self.name("dce"))
                self.notes.append(note)
            return dce.volumes[self._picked[phase_times][number - 1]]
        return dce.volumes[number - 1 if "dce" in self.sources else self._columns("dce").index(f"dce{number}")]
