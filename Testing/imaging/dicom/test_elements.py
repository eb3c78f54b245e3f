import warnings
from pathlib import Path

import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics.imaging.dicom.elements import items_of, key, read_elements
from rectal_radiomics.imaging.dicom.listing import list_files
from support.dicom import T2W, Study, item

SAMPLES = Path(pydicom.__file__).parent / "data" / "test_files"


def assert_same(elements, dataset):
    assert {key(tag) for tag in dataset.keys()} == {tag for tag in elements if tag & 0xFFFF != 2}  # noqa: SIM118
    for tag, raw in list(dataset.items()):
        if dataset[tag].VR == "SQ":
            for ours, theirs in zip(items_of(elements[key(tag)]), dataset[tag].value, strict=True):
                assert_same(ours, theirs)
        elif raw.is_raw and raw.length != 0xFFFFFFFF:
            assert elements[key(tag)] == (raw.value or b"")


def assert_reads_as_pydicom(path):
    elements = {}
    pixels = read_elements(str(path), elements)
    with warnings.catch_warnings(action="ignore"):
        assert_same(elements, pydicom.dcmread(path, stop_before_pixels=True, force=True))
        if pixels and pixels.offset:
            assert path.read_bytes()[pixels.offset :][: pixels.length] == pydicom.dcmread(path, force=True).PixelData


@pytest.mark.parametrize(
    "name",
    [
        "MR_small.dcm", "MR_small_implicit.dcm", "MR_small_RLE.dcm", "CT_small.dcm", "rtstruct.dcm", "rtplan.dcm",
        "test-SR.dcm", "UN_sequence.dcm", "liver_1frame.dcm", "JPEG2000.dcm", "ExplVR_LitEndNoMeta.dcm",
    ],
)  # fmt: skip
def test_pydicoms_own_samples(name):
    assert_reads_as_pydicom(SAMPLES / name)


def test_a_file_of_every_public_series(shared_data):
    files = {path.parent: path for pattern in ("*.dcm", "*.MRDC.*") for path in sorted(shared_data.rglob(pattern))}
    assert len(files) > 20
    for path in files.values():
        assert_reads_as_pydicom(path)


def test_a_header_longer_than_the_first_read(tmp_path):
    study = Study(tmp_path)
    image = study.images("t2", **T2W, ReferencedImageSequence=[item(EncapsulatedDocument=bytes(400_000))])[0]
    image["ReferencedImageSequence"].is_undefined_length = True
    assert_reads_as_pydicom(next(study.save([image]).iterdir()))


@given(kept=st.floats(0, 0.98), zero_filled=st.booleans())
def test_a_file_cut_anywhere_is_damaged(tmp_path_factory, kept, zero_filled):
    content = (SAMPLES / "MR_small.dcm").read_bytes()
    end = int(kept * (1400 if zero_filled else len(content)))
    path = tmp_path_factory.getbasetemp() / "cut.dcm"
    path.write_bytes(content[:end].ljust(len(content) * zero_filled, b"\0"))
    listing = list_files([str(path)])
    assert len(listing.damaged) == 1 and not listing.slices
