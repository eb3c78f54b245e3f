"""The mesh and its diameters, against scikit-image and against trying every pair of vertices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import pdist
from skimage.measure import marching_cubes

from rectal_radiomics.features.classes.cubes import triangles
from rectal_radiomics.features.classes.surface import Vertices


def from_scikit_image():
    corners = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    # pyradiomics meshes a cube whose corner (1, 1, 0) is inside as its complement, which settles the ambiguous faces.
    inverted = corners[:, 6]
    row = (corners ^ inverted[:, None]).reshape(512, 2, 2)
    points, faces, _, _ = marching_cubes(row.astype(np.float32), 0.5, method="lorensen")
    triangles = points[faces].astype(float)
    pattern, place = np.divmod(triangles[..., 0].mean(axis=1), 2)
    own = place < 1  # the others lie between two cubes of the row
    pattern, triangles = pattern[own].astype(np.intp), triangles[own]
    triangles[..., 0] -= 2 * pattern[:, None]
    return pattern, np.where(inverted[pattern, None, None], triangles, triangles[:, ::-1])


def test_the_table_of_triangles():
    for stored, derived in zip(triangles(), from_scikit_image(), strict=True):
        assert np.array_equal(stored, derived)


@given(seed=st.integers(0, 10_000), blur=st.sampled_from([0, 1, 3]))
def test_diameters(seed, blur):
    rng = np.random.default_rng(seed)
    noise = gaussian_filter(rng.standard_normal((4, 9, 11)), blur)
    mask, spacing = np.pad(noise >= np.quantile(noise, rng.random()), 1), rng.uniform(0.5, 3, 3)
    points = marching_cubes(mask, 0.5, method="lorensen")[0].astype(float)
    vertices = Vertices(mask, spacing)
    assert vertices.diameter() == pytest.approx(pdist(points * spacing).max())
    for axis in range(3):
        planes = [points[points[:, axis] == place] * spacing for place in np.unique(points[:, axis])]
        assert vertices.diameter_within_planes(axis) == pytest.approx(max(pdist(p).max(initial=0) for p in planes))
