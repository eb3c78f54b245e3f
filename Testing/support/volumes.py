"""Small volumes with known geometry."""

import numpy as np
from scipy.spatial.transform import Rotation

from rectal_radiomics.imaging.volume import Grid, Volume


def grid(shape=(12, 40, 40), spacing=(3.0, 1.0, 1.0), turn=(0, 0, 0), centre=(0, 0, 0)):
    """An axial grid around ``centre``, turned by a rotation vector in degrees."""
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec(turn, degrees=True).as_matrix() @ np.eye(3)[:, ::-1] * spacing
    affine[:3, 3] = centre - affine[:3, :3] @ (np.array(shape) - 1) / 2
    return Grid(tuple(shape), affine)


def positions(on):
    return on.to_patient(np.moveaxis(np.indices(on.shape), 0, -1))


def ball(on, radius, centre=(0, 0, 0)):
    return Volume(np.linalg.norm(positions(on) - centre, axis=-1) <= radius, on)


def noise(on, seed=0, mean=500):
    return Volume(np.random.default_rng(seed).normal(mean, mean / 10, on.shape).round().astype(np.int16), on)


def constant(on, value, dtype=np.float32):
    return Volume(np.full(on.shape, value, dtype), on)


def stored_as(volume, order, flips):
    """The same voxels in the same places, with the array's axes permuted and flipped."""
    array, affine = volume.array.transpose(order), volume.grid.affine[:, [*order, 3]].copy()
    for axis in flips:
        array = np.flip(array, axis)
        affine[:, 3] += affine[:, axis] * (array.shape[axis] - 1)
        affine[:, axis] *= -1
    return Volume(np.ascontiguousarray(array), Grid(array.shape, affine))
