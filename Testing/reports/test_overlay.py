import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.reports.overlay import overlay_svg
from support.volumes import ball, grid, noise, stored_as

GRID = grid((8, 100, 120), (3, 1, 1), turn=(15, 0, 0))
IMAGE, TUMOUR = noise(GRID), ball(GRID, 9, (12, -6, 0.5))


@given(st.permutations(range(3)), st.sets(st.integers(0, 2)))
def test_the_picture_is_the_same_however_the_files_are_stored(order, flips):
    stored = stored_as(IMAGE, order, flips), {"tumour": stored_as(TUMOUR, order, flips)}
    assert overlay_svg(*stored, ring=(12, -6, 0.5)) == overlay_svg(IMAGE, {"tumour": TUMOUR}, ring=(12, -6, 0.5))


def test_the_patients_left_is_on_the_right_and_the_outline_is_the_voxels_edge():
    box = TUMOUR.with_array(np.zeros(GRID.shape, bool))
    box.array[4, 45:55, 50:70] = True
    left_and_back = tuple(GRID.to_patient((4, 54, 69)))
    svg = overlay_svg(IMAGE, {"tumour": box}, ring=left_and_back)
    assert 'd="M30 35h20M30 45h20M30 35v10M50 35v10"' in svg
    assert re.search(r'<circle cx="49.5" cy="44.5"', svg)
