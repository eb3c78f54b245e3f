import shutil
from pathlib import Path

import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.imaging.dicom.attributes import STANDARD
from rectal_radiomics.imaging.dicom.files import Reader
from rectal_radiomics.imaging.dicom.headers import SERIES_KEYWORDS, series_of
from rectal_radiomics.imaging.dicom.listing import files_under, list_files
from rectal_radiomics.imaging.dicom.tags import Tags
from rectal_radiomics.imaging.reading import read_volume
from support.dicom import MANUFACTURERS, T2W, Study, texture

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


@given(kept=st.floats(0, 0.98), zero_filled=st.booleans())
def test_a_file_cut_anywhere_is_damaged(tmp_path_factory, kept, zero_filled):
    content = (SAMPLES / "MR_small.dcm").read_bytes()
    end = int(kept * (1400 if zero_filled else len(content)))
    path = tmp_path_factory.getbasetemp() / "cut.dcm"
    path.write_bytes(content[:end].ljust(len(content) * zero_filled, b"\0"))
    listing = list_files([str(path)])
    assert len(listing.damaged) == 1 and not listing.slices


@pytest.mark.parametrize(
    "name",
    [
        "MR_small_implicit.dcm",
        "MR_small_RLE.dcm",
        "MR_small_bigendian.dcm",
        "MR_small_padded.dcm",
        "MR_small_jp2klossless.dcm",
        "MR_small_jpeg_ls_lossless.dcm",
    ],
)
def test_pydicoms_samples_give_the_voxels_of_their_plain_twin(tmp_path, name):
    shutil.copy(SAMPLES / name, tmp_path)
    assert np.array_equal(read_volume(tmp_path).array[0], pydicom.dcmread(SAMPLES / "MR_small.dcm").pixel_array)


def test_an_old_export_without_preamble_is_dicom_and_a_raw_file_is_not(tmp_path):
    image = Study(tmp_path).images("t2", **T2W)[0]
    del image.file_meta
    image.save_as(tmp_path / "IM", implicit_vr=True)
    (tmp_path / "mask.raw").write_bytes(bytes(1000))
    listing = list_files(files_under(tmp_path))
    assert (len(listing.slices), listing.not_dicom.total(), listing.damaged) == (1, 1, [])
    assert np.array_equal(read_volume(tmp_path).array[0], texture(100)[0])


@pytest.mark.parametrize("vendor", MANUFACTURERS)
def test_every_attribute_of_a_series_tells_its_headers_apart(tmp_path, monkeypatch, vendor):
    tags = Reader().header(str(next(Study(tmp_path, vendor=vendor).series("").iterdir()))).tags
    asked, element = set(), Tags._element
    monkeypatch.setattr(Tags, "_element", lambda tags, keyword: asked.add(keyword) or element(tags, keyword))
    series_of(tags)
    assert asked - {"GEImageType"} <= set(SERIES_KEYWORDS)


def test_the_listed_attributes_are_those_of_the_standard():
    for keyword, (tag, representation) in STANDARD.items():
        assert (
            pydicom.datadict.tag_for_keyword(keyword) == tag and pydicom.datadict.dictionary_VR(tag) == representation
        )


def assert_same_values(tags, dataset):
    assert set(tags.elements) == {tag for tag in dataset.keys() if tag < 0x7FE00008}  # noqa: SIM118
    for keyword, (tag, representation) in STANDARD.items():
        if tag not in dataset or dataset[tag].is_empty or dataset[tag].VR == "UN":
            continue
        values = dataset[tag].value if dataset[tag].VM > 1 else [dataset[tag].value]
        if representation == "SQ":
            for ours, theirs in zip(tags.items(keyword), dataset[tag].value, strict=True):
                assert_same_values(ours, theirs)
        elif representation in ("DS", "IS", "US", "FD"):
            assert tags.numbers(keyword) == tuple(map(float, values))
        else:
            assert tags.text(keyword).rstrip("=") == "\\".join(map(str, values)).strip(), keyword


@pytest.mark.filterwarnings("ignore")
def test_pydicoms_sample_files_read_as_pydicom_reads_them():
    """One reader takes them all in turn, so that it also meets files unlike the one before."""
    refused = {"MR_truncated", "rtplan_truncated", "no_meta", "ExplVR_BigEndNoMeta", "badVR", "nested_priv_SQ"}
    refused |= {"meta_missing_tsyntax"}  # which, like the last, starts with a tag of a forbidden group
    paths = [*SAMPLES.glob("*.dcm"), *SAMPLES.glob("dicomdirtests/*/*/*[0-9]"), *SAMPLES.parent.glob("charset*/*.dcm")]
    paths = [path for path in sorted(paths) if path.is_file() and path.stem not in refused]
    reader = Reader()
    assert len(paths) > 100
    for path in paths:
        assert_same_values(reader.header(str(path)).tags, pydicom.dcmread(path, force=True))
