"""A 3D array and where it lies in the patient."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rectal_radiomics.imaging.source import UNKNOWN, Source

if TYPE_CHECKING:
    import SimpleITK as sitk


@dataclass(frozen=True, eq=False)
class Grid:
    """Voxel positions. Everything is in the array's own axis order (k, j, i), the reverse of SimpleITK's."""

    shape: tuple[int, ...]
    affine: NDArray[np.float64]
    """4 x 4, from an array index to patient space (LPS, mm)."""
    stored: tuple[tuple[float, ...], tuple[float, ...]] | None = None
    """SimpleITK's spacing and direction, to the last bit, which decides ties when pyradiomics resamples a mask."""

    @classmethod
    def from_itk(cls, shape: Sequence[int], origin: ArrayLike, spacing: ArrayLike, direction: ArrayLike) -> Grid:
        """From the array's shape, and the rest in ITK's axis order."""
        spacing, direction = np.asarray(spacing, float), np.reshape(direction, (3, 3))
        affine = np.eye(4)
        affine[:3, :3] = (direction * spacing)[:, ::-1]
        affine[:3, 3] = origin
        return cls(tuple(shape), affine, (tuple(spacing.tolist()), tuple(direction.ravel().tolist())))

    @property
    def spacing(self) -> NDArray[np.float64]:
        """Millimetres per step along each array axis."""
        return self._spacing.copy()

    @cached_property
    def _spacing(self) -> NDArray[np.float64]:
        axes = self.affine[:3, :3]
        return np.asarray(np.sqrt((axes * axes).sum(axis=0)))

    @cached_property
    def _per_millimetre(self) -> NDArray[np.floating]:
        return np.linalg.inv(self.affine[:3, :3]).T

    @property
    def directions(self) -> NDArray[np.float64]:
        """Column n is the unit vector of array axis n."""
        return self.affine[:3, :3] / self.spacing

    @property
    def voxel_ml(self) -> float:
        return float(np.prod(self.spacing)) / 1000

    @property
    def is_default(self) -> bool:
        """Whether this is what an array gets when it is saved without a header: 1 mm voxels from the origin."""
        return np.array_equal(np.abs(self.affine[:3]), np.eye(4)[:3, [2, 1, 0, 3]])

    def to_patient(self, indices: ArrayLike) -> NDArray[np.float64]:
        """Positions of indices shaped (..., 3)."""
        return np.asarray(indices, dtype=float) @ self.affine[:3, :3].T + self.affine[:3, 3]

    def to_index(self, points: ArrayLike) -> NDArray[np.float64]:
        """Continuous indices of positions shaped (..., 3)."""
        return (np.asarray(points, dtype=float) - self.affine[:3, 3]) @ self._per_millimetre


@dataclass(frozen=True, eq=False)
class Volume:
    """An image, or a mask when the array is boolean."""

    array: NDArray[Any]
    grid: Grid
    synthetic: bool = False
    source: Source = UNKNOWN

    def with_array(self, array: NDArray[Any]) -> Volume:
        """Other values on the same grid."""
        return Volume(array, self.grid, self.synthetic, self.source)

    @classmethod
    def from_sitk(cls, image: sitk.Image, synthetic: bool = False) -> Volume:
        import SimpleITK as sitk

        grid = Grid.from_itk(image.GetSize()[::-1], image.GetOrigin(), image.GetSpacing(), image.GetDirection())
        return cls(sitk.GetArrayFromImage(image), grid, synthetic)

    def to_sitk(self) -> sitk.Image:
        import SimpleITK as sitk

        image = sitk.GetImageFromArray(self.array.view(np.uint8) if self.array.dtype == bool else self.array)
        derived = self.grid.spacing[::-1].tolist(), self.grid.directions[:, ::-1].ravel().tolist()
        spacing, direction = self.grid.stored or derived
        image.SetSpacing(spacing)
        image.SetDirection(direction)
        image.SetOrigin(self.grid.affine[:3, 3].tolist())
        return image


@dataclass(frozen=True, eq=False)
class Frames:
    """The volumes of one file or series, such as DCE phases, with what its headers say of each."""

    volumes: tuple[Volume, ...]
    b_values: tuple[float, ...] = ()
    """s/mm2, one for each volume; empty where unknown."""
    times: tuple[float, ...] = ()
    """Seconds from any origin, one for each volume; empty where unknown."""


def moved(volume: Volume, motion: NDArray[np.floating]) -> Volume:
    """The same voxels after a rigid motion (4 x 4) in patient space."""
    return replace(volume, grid=Grid(volume.grid.shape, motion @ volume.grid.affine))
