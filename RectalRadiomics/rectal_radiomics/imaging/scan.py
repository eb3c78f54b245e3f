"""One patient's visit: its images, its contours, and where the two meet."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.grids import carry_mask, covered_share, same_grid, same_lattice
from rectal_radiomics.imaging.reading import existing, is_volume_file
from rectal_radiomics.imaging.regions import all_regions, one_region
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.segments import Segment, label_segments, read_segments
from rectal_radiomics.imaging.sequences import Sequences, family
from rectal_radiomics.imaging.volume import Frames, Grid, Volume, moved

if TYPE_CHECKING:
    import SimpleITK as sitk

MIN_COVERAGE = 0.8
"""The share of a contour that an image must cover."""

DRAWN_ON = ("t2w", "image", "t1w", "adc", "dwi", "dce1", "dce2")
"""The images that contours are drawn on, the likeliest first."""


class Scan:
    """Reads lazily, and each file once."""

    def __init__(self, files: ScanFiles) -> None:
        self.files = files
        self._sequences = Sequences(files.images, files.b_values, files.dce_times)
        self._motions: dict[str, NDArray[np.floating]] = {}
        self._masks: dict[tuple[str, Grid], Volume] = {}
        self._shares: dict[tuple[str, frozenset[Grid]], float] = {}
        self._regions: dict[str, Volume] = {}
        self._on_grids: dict[tuple[str, tuple[int, ...], bytes], Volume] = {}
        self._read: dict[tuple[Path, str], list[Segment]] = {}
        self._stored_grids: dict[str, Grid] = {}
        self._masks_given: Mapping[str, Path | sitk.Image] = files.regions

    @classmethod
    def of(cls, images: Mapping[str, Volume], regions: Mapping[str, Volume]) -> Scan:
        """A scan from volumes in memory, named like the columns of a cohort table."""
        scan = cls(ScanFiles({}, {}))
        scan._sequences = Sequences(images)
        scan.contours = {name: mask.with_array(mask.array.astype(bool, copy=False)) for name, mask in regions.items()}
        return scan

    @classmethod
    def from_sitk(
        cls,
        images: Mapping[str, sitk.Image],
        masks: Mapping[str, sitk.Image],
        *,
        labels: Mapping[str, str] | None = None,
        b_values: Sequence[float] = (),
        dce_times: Sequence[float] = (),
    ) -> Scan:
        """A scan from SimpleITK images, named like the columns of a cohort table and read by the same rules."""
        from rectal_radiomics.imaging.formats.itk import frames_from_sitk

        scan = cls(ScanFiles({}, {}, labels or {}))
        frames = {column: frames_from_sitk(image, f"The {column} image") for column, image in images.items()}
        scan._sequences = Sequences(frames, b_values, dce_times)
        scan._masks_given = masks
        return scan

    @property
    def notes(self) -> list[str]:
        """What is worth telling about the images and masks used so far."""
        return self._sequences.notes

    @property
    def synthetic(self) -> bool:
        """Whether every image is synthetic."""
        return self._sequences.synthetic

    @property
    def image_columns(self) -> tuple[str, ...]:
        """The columns that hold an image, such as t2w, dwi and dce2."""
        return tuple(self._sequences.sources)

    def given(self, column: str) -> Frames:
        """The volumes in one of ``image_columns`` as they were read, each with its ``source``."""
        return self._sequences.given(column)

    def contour_file(self, key: str) -> Path | None:
        """The file behind one of ``contours``; None for a mask in memory."""
        return self.files.regions.get(key) or self.files.regions.get("segmentation")

    def stored_grid(self, key: str) -> Grid:
        """The grid that its file gives one of ``contours``, before a cropped one is put back on its image."""
        drawn = self.contours[key]
        return self._stored_grids.get(key, drawn.grid)

    def acquisition(self, sequence: str) -> Acquisition:
        """The scanner and settings behind a sequence, with its voxel size."""
        return self._sequences.acquisition(sequence)

    @property
    def phases(self) -> Frames:
        """Those of DCE as they were acquired, with their times as typed or recorded."""
        return self._sequences.frames("dce")

    def has_image(self, sequence: str) -> bool:
        return self._sequences.has(sequence)

    def has_region(self, region: str) -> bool:
        """Whether the region was drawn. An empty tumour was, as a complete response; other empty regions were not."""
        own = [mask for key, mask in self.contours.items() if key.partition("_")[0] == region]
        return any(region == "tumour" or mask.array.any() for mask in own)

    def image(self, sequence: str, phase_times: Sequence[float] = ()) -> Volume:
        """An image as acquired or derived. Alignment moves its grid and leaves its voxels alone."""
        image = self._sequences.image(sequence, phase_times)
        return self._aligned(image, sequence)

    def region(self, name: str) -> Volume:
        """A contour on its own grid. The mesorectum is as drawn, less any rectum and tumour."""
        return self._region(self.contour_key(name))

    def mask(self, region: str, sequence: str, phase_times: Sequence[float] = ()) -> Volume:
        """A contour on an image's grid; refused where the image covers too little of it."""
        key, grid = self.contour_key(region, sequence), self.image(sequence, phase_times).grid
        self.coverage(region, sequence, phase_times)
        case = key, self._sequences.image(sequence, phase_times).grid
        if case not in self._masks:
            mask = self._carried(key, grid)
            if not same_grid(self._placed(key).grid, grid):  # two regions may now claim one coarse voxel
                for inner in self._inside(region):
                    mask = _without(mask, self._carried(self.contour_key(inner, sequence), grid))
            self._masks[case] = mask
        return self._masks[case]

    def coverage(self, region: str, sequence: str, phase_times: Sequence[float] = ()) -> float:
        """The share of a contour that all the images behind a sequence cover; refused where it is too small."""
        key, behind = self.contour_key(region, sequence), frozenset(self._sequences.grids_behind(sequence, phase_times))
        if (key, behind) not in self._shares:
            there = self._aligned(self._placed(key), sequence, undo=True)
            share = min(covered_share(there, part) for part in behind)
            self._require_coverage(share, key, sequence)
            self._shares[key, behind] = share
        return self._shares[key, behind]

    def map_regions(self, change: Callable[[str, Volume], Volume]) -> Scan:
        """The same images with changed contours. ``change`` gets each region's name and its contour as drawn."""
        scan = copy(self)
        scan.contours = {key: change(key.partition("_")[0], mask) for key, mask in self.contours.items()}
        scan._masks, scan._shares, scan._regions, scan._on_grids, scan._stored_grids = {}, {}, {}, {}, {}
        return scan

    @cached_property
    def contours(self) -> dict[str, Volume]:
        """The contours as drawn, by region and by names such as ``tumour_adc``."""
        drawn: dict[str, Volume] = {}
        # A region's own column counts before the segmentation's segment of that name.
        for column in sorted(self._masks_given, key=lambda column: column != "segmentation"):
            source = self._masks_given[column]
            name = source if isinstance(source, Path) else f"The {column} mask"
            region, _, sequence = column.partition("_")
            segments = self._segments(source, str(name), sequence)
            if region == "segmentation":
                labels = {key: label for key, label in self.files.labels.items() if key not in self._masks_given}
                drawn |= all_regions(segments, name, labels)
            else:
                drawn[column] = one_region(segments, name, region, self.files.labels)
        self._stored_grids = {key: mask.grid for key, mask in drawn.items()}
        return {key: self._uncropped(mask, key.partition("_")[2]) for key, mask in drawn.items()}

    def _segments(self, source: Path | sitk.Image, name: str, sequence: str) -> list[Segment]:
        if not isinstance(source, Path):
            from rectal_radiomics.imaging.formats.itk import frames_from_sitk

            layers = frames_from_sitk(source, name).volumes
            if len(layers) > 1:
                raise InputError(f"{name} holds {len(layers)} volumes", "give one 3D mask for each region.")
            return label_segments(layers[0], name)
        if (source, sequence) not in self._read:
            self._read[source, sequence] = self._read_segments(source, sequence)
        return self._read[source, sequence]

    def _read_segments(self, path: Path, sequence: str) -> list[Segment]:
        if is_volume_file(existing(path)):
            return read_segments(path, list)
        from rectal_radiomics.imaging.dicom.contours import Contours

        contours = Contours.at(path)
        return contours.segments(partial(self._drawing_grids, sequence, contours.source.series_uids))

    def _drawing_grids(self, sequence: str, series_uids: Sequence[str] = ()) -> Iterator[Grid]:
        """The grids that a contour may have been drawn on: that of a series which it names, or else the likeliest."""
        named = self._grid_of_series(set(series_uids))
        if named:
            yield named
            return
        for name in (sequence, *DRAWN_ON):
            if (not sequence or family(name) == family(sequence)) and self.has_image(name):
                yield self._sequences.image(name).grid

    def _grid_of_series(self, uids: set[str]) -> Grid | None:
        if not uids:
            return None
        for column in self.image_columns:
            with suppress(InputError):  # a damaged image is reported when it is used
                image = self.given(column).volumes[0]
                if uids.intersection(image.source.series_uids):
                    return image.grid
        return None

    def _uncropped(self, mask: Volume, sequence: str) -> Volume:
        """Slicer crops a segmentation to its contours; put it back on the image that it was drawn on."""
        with suppress(InputError):  # a damaged image is reported when it is used
            grid = next(self._drawing_grids(sequence), None)
            if grid and (not mask.array.any() or (same_lattice(mask.grid, grid) and covered_share(mask, grid) == 1)):
                return carry_mask(mask, grid)
        return mask

    def contour_key(self, region: str, sequence: str = "") -> str:
        """Which of ``contours`` is used: that drawn on this image if there is one, and otherwise the general one."""
        own = [key for key in self.contours if key.startswith(f"{region}_")]
        related = [key for key in own if family(key.partition("_")[2]) == family(sequence)]
        for key in (f"{region}_{sequence}", *related, region, f"{region}_t2w", *own):
            if key in self.contours:
                return key
        raise InputError(f"There is no {region} contour", "draw one and add it to the cohort table.", kind="missing")

    def _region(self, key: str) -> Volume:
        if key not in self._regions:
            region, _, sequence = key.partition("_")
            mask = self.contours[key]
            for inner in self._inside(region):
                mask = _without(mask, self.contours[self.contour_key(inner, sequence)])
            self._regions[key] = mask
        return self._regions[key]

    def _inside(self, region: str) -> list[str]:
        return [inner for inner in ("rectum", "tumour") if region == "mesorectum" and self.has_region(inner)]

    def _placed(self, key: str) -> Volume:
        """A contour drawn on an aligned image moves with it."""
        return self._aligned(self._region(key), key.partition("_")[2])

    def _carried(self, key: str, grid: Grid) -> Volume:
        """Worked out once for each grid, which several sequences often share."""
        case = key, tuple(grid.shape), grid.affine.tobytes()
        if case not in self._on_grids:
            self._on_grids[case] = carry_mask(self._placed(key), grid)
        return replace(self._on_grids[case], grid=grid)

    def _aligned(self, volume: Volume, sequence: str, *, undo: bool = False) -> Volume:
        """A volume after the motion, if any, that aligns this sequence."""
        motion = self._motion(sequence)
        if motion is None:
            return volume
        if undo:
            motion = np.linalg.inv(motion)
        return moved(volume, motion)

    def _motion(self, sequence: str) -> NDArray[np.floating] | None:
        acquisition = family(sequence)
        if acquisition == "t2w" or acquisition not in map(family, self.files.align):
            return None
        if acquisition not in self._motions:
            from rectal_radiomics.imaging.registration import motion_size, rigid_motion

            fixed, moving = self._sequences.image("t2w"), self._sequences.anatomical(acquisition)
            self._motions[acquisition] = rigid_motion(moving, fixed, self._sequences.name(sequence))
            shift, turn = motion_size(self._motions[acquisition], fixed.grid)
            self.notes.append(f"{acquisition} was aligned to T2w by {shift:.1f} mm and {turn:.1f} degrees.")
        return self._motions[acquisition]

    def _require_coverage(self, share: float, key: str, sequence: str) -> None:
        region, percent = key.partition("_")[0], int(100 * share)
        if share < MIN_COVERAGE:
            file, image = self.contour_file(key), self._sequences.name(sequence)
            contour = f"The {region}"
            if file:
                contour += f" in {file}"
            if share == 0:
                cause = f"{contour} lies outside {image}"
                remedy = "check that both come from the same examination."
            else:
                cause = f"{contour} is only {percent}% inside {image}, and {MIN_COVERAGE:.0%} is needed"
                remedy = "trim the contour, give this image a contour of its own, or leave the image out."
            raise InputError(cause, remedy, kind="misaligned", file=file)
        note = f"{family(sequence)} covers {percent}% of the {region}."
        if percent < 99 and note not in self.notes:
            self.notes.append(note)


def _without(mask: Volume, other: Volume) -> Volume:
    return mask.with_array(mask.array & ~carry_mask(other, mask.grid).array)
