import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, SLICE_KEYWORDS, series_of, slice_of
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.reading import read_volume
from support.dicom import MANUFACTURERS, T2W, Study, item, texture

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


@given(kept=st.floats(0, 0.98), zero_filled=st.booleans())
def test_a_file_cut_anywhere_is_damaged(tmp_path_factory, kept, zero_filled):
    content = (SAMPLES / "MR_small.dcm").read_bytes()
    end = int(kept * (1400 if zero_filled else len(content)))
    path = tmp_path_factory.getbasetemp() / "cut.dcm"
    path.write_bytes(content[:end].ljust(len(content) * zero_filled, b"\0"))
    listing = list_files([str(path)])
    assert len(listing.damaged) == 1 and not listing.slices


@pytest.mark.parametrize("name", ["MR_small_implicit.dcm", "MR_small_RLE.dcm", "MR_small_bigendian.dcm"])
def test_pydicoms_samples_give_the_voxels_of_their_plain_twin(tmp_path, name):
    shutil.copy(SAMPLES / name, tmp_path)
    assert np.array_equal(read_volume(tmp_path).array[0], pydicom.dcmread(SAMPLES / "MR_small.dcm").pixel_array)


def test_an_old_export_without_preamble_is_dicom_and_a_raw_file_is_not(tmp_path):
    image = Study(tmp_path).images("t2", **T2W)[0]
    del image.file_meta
    image.save_as(tmp_path / "IM", implicit_vr=True)
    (tmp_path / "mask.raw").write_bytes(bytes(1000))
    listing = list_files(files_under(tmp_path))
    assert (len(listing.slices), listing.not_dicom, listing.damaged) == (1, 1, [])
    assert np.array_equal(read_volume(tmp_path).array[0], texture(100)[0])


def test_every_attribute_that_is_looked_at_is_among_those_read(monkeypatch):
    asked, values = set(), Tags._values
    monkeypatch.setattr(Tags, "_values", lambda tags, keyword: asked.add(keyword) or values(tags, keyword))
    for vendor in MANUFACTURERS:
        tags = Tags(item(Manufacturer=MANUFACTURERS[vendor]))
        series = series_of(tags)
        assert asked <= set(SERIES_KEYWORDS)
        asked.clear()
        slice_of(tags, series, "", 0, None)
        assert asked <= set(SLICE_KEYWORDS)
        asked.clear()
