"""The readers of NRRD and NIfTI against ITK and nibabel, and the files that those get wrong."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from rectal_radiomics import InputError
from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.imaging.contour_states import STATE_TAG, recorded_state
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.regions import read_regions
from rectal_radiomics.imaging.source import Source
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.imaging.writing import write_segmentation, write_volume
from support.dicom import texture
from support.volumes import ball, grid, noise

OBLIQUE = grid((5, 20, 24), (3.3, 0.5, 0.5), (20, 5, 3), (10, -20, 30))
IMAGE = noise(OBLIQUE)


def geometry(image):
    return image.GetOrigin(), image.GetSpacing(), image.GetDirection()


def random_images(count):
    random = np.random.default_rng(0)
    for _ in range(count):
        on = grid((2, 3, 4), random.uniform(0.3, 5, 3), random.uniform(-180, 180, 3), random.uniform(-300, 300, 3))
        flipped = Grid(on.shape, on.affine * [random.choice([-1, 1]), 1, 1, 1])
        yield noise(flipped).to_sitk()


@pytest.mark.parametrize("suffix", ["nrrd", "nhdr", "nii"])
def test_the_geometry_is_itks_to_the_last_bit(tmp_path, suffix):
    path = tmp_path / f"image.{suffix}"
    for image in random_images(40):
        sitk.WriteImage(image, path)
        read = read_volume(path)
        assert geometry(read.to_sitk()) == geometry(sitk.ReadImage(path))
        assert np.array_equal(read.array, sitk.GetArrayFromImage(image)) and not read.source.rival_affine


@pytest.mark.parametrize(("qform", "sform"), [(0, 0), (1, 0), (0, 2), (1, 1), (1, 2), (2, 4)])
@pytest.mark.parametrize("shift", [0, 10])
def test_qform_or_sform_is_chosen_as_itk_chooses(tmp_path, qform, sform, shift):
    nibabel = pytest.importorskip("nibabel")
    for image in random_images(5):
        sitk.WriteImage(image, tmp_path / "a.nii")
        edited = nibabel.load(tmp_path / "a.nii")
        edited.set_sform(edited.get_sform() + shift * np.eye(4, k=3), code=sform)
        edited.header["qform_code"] = qform
        (tmp_path / "b.nii").write_bytes(edited.header.binaryblock + (tmp_path / "a.nii").read_bytes()[348:])
        read, by_itk = read_volume(tmp_path / "b.nii"), Volume.from_sitk(sitk.ReadImage(tmp_path / "b.nii"))
        assert np.allclose(read.grid.affine, by_itk.grid.affine, rtol=0, atol=1e-4)
        assert bool(read.source.rival_affine) == bool(qform and sform and shift)


def test_nifti_2_and_an_sform_that_pixdim_does_not_follow(tmp_path):
    nibabel = pytest.importorskip("nibabel")
    in_ras = np.diag([-1, -1, 1, 1]) @ OBLIQUE.affine[:, [2, 1, 0, 3]]
    nibabel.save(nibabel.Nifti2Image(IMAGE.array.T, in_ras), tmp_path / "two.nii.gz")
    bare = nibabel.Nifti1Image(IMAGE.array.T, None)
    bare.header.set_sform(in_ras, code=1)
    nibabel.save(bare, tmp_path / "bare.nii")
    for name in ("two.nii.gz", "bare.nii"):
        read = read_volume(tmp_path / name)
        assert np.array_equal(read.array, IMAGE.array) and np.allclose(read.grid.affine, OBLIQUE.affine, atol=1e-4)


def nrrd_with(path, lines, voxels=b"\1" * 24):
    start = ["NRRD0004", "type: uchar", "dimension: 3", "sizes: 4 3 2", "encoding: raw"]
    path.write_bytes("\n".join([*start, *lines, "\n"]).encode() + voxels)
    return path


@pytest.mark.parametrize(
    ("space", "signs"),
    [("left-posterior-superior", (1, 1, 1)), ("RAS", (-1, -1, 1)), ("left-anterior-superior", (1, -1, 1))],
)
def test_each_nrrd_space_is_turned_into_patient_space(tmp_path, space, signs):
    lines = [f"space: {space}", "space directions: (0.6,0.8,0) (-0.8,0.6,0) (0,0,3)", "space origin: (10,20,30)"]
    read = read_volume(nrrd_with(tmp_path / "a.nrrd", lines))
    assert read.grid.to_patient((1, 2, 3)) == pytest.approx(np.multiply((10.2, 23.6, 33), signs))


@pytest.mark.parametrize("lines", [[], ["spacings: 0.5 0.7 3"], ["spacings: 0.5 0.7 3", "axis mins: 1 2 3"]])
def test_a_nrrd_without_a_space_lies_where_itk_puts_it(tmp_path, lines):
    path = nrrd_with(tmp_path / "a.nrrd", lines)
    read = read_volume(path)
    assert geometry(read.to_sitk()) == geometry(sitk.ReadImage(path))
    assert read.grid.is_default == (not lines)


@pytest.mark.parametrize("encoding", ["ascii", "bzip2", "gzip"])
def test_each_nrrd_encoding_with_frames_first(tmp_path, encoding):
    import nrrd

    header = {"encoding": encoding, "kinds": ["list", "domain", "domain", "domain"]}
    voxels = np.arange(48, dtype=">i2").reshape(2, 3, 4, 2)
    nrrd.write(str(tmp_path / "a.nrrd"), voxels, header, index_order="C")
    assert np.array_equal([each.array for each in read_frames(tmp_path / "a.nrrd").volumes], np.moveaxis(voxels, 3, 0))


@pytest.mark.parametrize(("name", "stream"), [("a.nrrd", "a.nrrd"), ("a.nii.gz", "a.nii.gz"), ("a.mhd", "a.zraw")])
def test_a_stream_that_unpacks_but_fails_its_checksum(tmp_path, name, stream):
    sitk.WriteImage(IMAGE.to_sitk(), tmp_path / name, True)
    content = bytearray((tmp_path / stream).read_bytes())
    content[-1 if stream.endswith("zraw") else -5] ^= 1
    (tmp_path / stream).write_bytes(content)
    with pytest.raises(InputError) as refusal:
        read_volume(tmp_path / name)
    assert refusal.value.kind == "damaged"


def test_a_stream_longer_than_its_header_says_is_not_unpacked(tmp_path):
    path = nrrd_with(tmp_path / "a.nrrd", [], zlib.compress(bytes(10**7), wbits=31))
    path.write_bytes(path.read_bytes().replace(b"raw", b"gzip"))
    with pytest.raises(InputError, match="damaged"):
        read_volume(path)


def test_the_source_is_stored_only_on_request(tmp_path):
    source = Source("P1", "1.2", series_uids=("1.3",), acquisition=Acquisition("GE", 'Signa "\\n', b_values=(0, 800)))
    write_volume(Volume(IMAGE.array, OBLIQUE, source=source), tmp_path / "a.nrrd")
    write_volume(IMAGE, tmp_path / "b.nrrd", source=source)
    assert (read_volume(tmp_path / "a.nrrd").source, read_volume(tmp_path / "b.nrrd").source) == (Source(), source)


def test_tags_reach_every_segment(tmp_path):
    write_segmentation({"Tumour": ball(OBLIQUE, 3)}, tmp_path / "a.seg.nrrd", tags={"Who": "a|b", STATE_TAG: "draft"})
    assert sitk.ReadImage(tmp_path / "a.seg.nrrd").GetMetaData("Segment0_Tags") == f"Who:a b|{STATE_TAG}:draft|"
    assert recorded_state(tmp_path / "a.seg.nrrd") == "draft"


TUMOUR, FAT = ball(grid(), 6), ball(grid(), 14)


@pytest.mark.parametrize("value", [1 / 255, 0.3, 1e-4, 0.9999])
def test_a_scaled_mask_keeps_its_voxels(tmp_path, value):
    write_volume(TUMOUR.with_array(TUMOUR.array * np.float32(value)), tmp_path / "a.nrrd")
    assert np.array_equal(read_regions(tmp_path / "a.nrrd")["tumour"].array, TUMOUR.array)


def test_a_label_map_divided_by_255_keeps_its_labels(tmp_path):
    labels = np.select([TUMOUR.array, FAT.array], [1, 2]) / 255
    write_volume(TUMOUR.with_array(labels), tmp_path / "a.nrrd")
    regions = read_regions(tmp_path / "a.nrrd")
    assert np.array_equal(regions["tumour"].array, TUMOUR.array)
    assert np.array_equal(regions["mesorectum"].array, FAT.array & ~TUMOUR.array)


def test_a_segmentation_that_a_script_relabelled_is_no_complete_response(tmp_path):
    write_segmentation({"Tumour": TUMOUR}, tmp_path / "a.seg.nrrd")
    image = sitk.ReadImage(tmp_path / "a.seg.nrrd")
    image[image == 1] = 255
    sitk.WriteImage(image, tmp_path / "a.seg.nrrd")
    with pytest.raises(InputError, match="labels that it does not name"):
        read_regions(tmp_path / "a.seg.nrrd")


@pytest.mark.parametrize("edit", [(b"NDims = 3", b"NDims =-3"), (b"ElementSpacing", b"ElementSpacinf")])
def test_a_metaimage_header_that_itk_would_crash_on_or_misread(tmp_path, edit):
    write_volume(IMAGE, tmp_path / "a.mha")
    (tmp_path / "a.mha").write_bytes((tmp_path / "a.mha").read_bytes().replace(*edit, 1))
    with pytest.raises(InputError, match="damaged"):
        read_volume(tmp_path / "a.mha")


def mitk_fields(names):
    labels = [{"name": name, "value": value} for value, name in enumerate(names, 1)]
    return {"org.mitk.multilabel.segmentation.labelgroups": json.dumps([{"labels": labels}])}


def early_mitk_fields(names):
    xml = """<?xml version="1.0" ?>\n<Label>\n<property key="name" type="StringProperty"><string value="{}" />
        </property><property key="value" type="UShortProperty"><unsigned value="{}" /></property></Label>"""
    return {f"org.mitk.label_000_{n:05}": xml.format(name, n) for n, name in enumerate(["Exterior", *names])}


@pytest.mark.parametrize("fields", [mitk_fields, early_mitk_fields])
@pytest.mark.parametrize(("names", "label"), [(["Mesorectum", "Tumor"], 2), (["Label 1", "Label 2"], 1)])
def test_mitks_names_count_before_the_numbers(tmp_path, fields, names, label):
    image = TUMOUR.with_array(np.select([TUMOUR.array, FAT.array], [label, 3 - label]).astype(np.uint16)).to_sitk()
    for key, value in fields(names).items():
        image.SetMetaData(key, value)
    sitk.WriteImage(image, tmp_path / "a.nrrd")
    assert np.array_equal(read_regions(tmp_path / "a.nrrd")["tumour"].array, TUMOUR.array)


@pytest.mark.parametrize(("version", "scanner"), [(1, ""), (2, "Siemens Synthetic 3T")])
def test_an_image_as_each_version_of_import_stored_it(version, scanner):
    frames = read_frames(Path(__file__).parents[1] / "formats" / f"imported-{version}.nrrd")
    assert np.array_equal([volume.array for volume in frames.volumes], [texture(900), texture(300)])
    assert (frames.b_values, frames.volumes[0].source.acquisition.scanner) == ((0, 800), scanner)
