import gzip
import os
import struct
import sys

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from rectal_radiomics import InputError
from rectal_radiomics.imaging.grids import same_grid
from rectal_radiomics.imaging.reading import read_frames, read_header, read_volume
from rectal_radiomics.imaging.volume import Grid, Volume
from rectal_radiomics.imaging.writing import write_frames, write_volume
from support.volumes import grid, noise

OBLIQUE = grid((5, 20, 24), (3.3, 0.5, 0.5), (20, 5, 3), (10, -20, 30))
IMAGE = noise(OBLIQUE)
FORMATS = [("nrrd", True), ("nrrd", False), ("nii", False), ("nii.gz", True), ("mha", True), ("mha", False)]


@pytest.mark.parametrize(("suffix", "compress"), FORMATS)
def test_a_volume_survives_each_format_under_a_non_ascii_path(tmp_path, suffix, compress):
    path = tmp_path / "直肠 01" / f"Sättiger.{suffix}"
    write_volume(Volume(IMAGE.array, OBLIQUE, synthetic=True), path, compress=compress)
    read, by_itk = read_volume(path), sitk.ReadImage(path)
    assert read.synthetic and read.array.dtype == np.int16
    assert np.array_equal(read.array, IMAGE.array) and np.array_equal(sitk.GetArrayFromImage(by_itk), IMAGE.array)
    assert np.allclose(read.grid.affine, OBLIQUE.affine, atol=1e-4)
    assert (read.to_sitk().GetSpacing(), read.to_sitk().GetDirection()) == (by_itk.GetSpacing(), by_itk.GetDirection())


@pytest.mark.parametrize(("suffix", "compress"), FORMATS)
@pytest.mark.parametrize("kept", [0, 0.02, 0.9])
def test_a_truncated_file_gets_one_sentence_and_itk_stays_silent(tmp_path, capfd, suffix, compress, kept):
    path = tmp_path / f"cut.{suffix}"
    write_volume(IMAGE, path, compress=compress)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"cut\.\S+ is cut short.*again\.$"):
        read_volume(path)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("suffix", ["nrrd", "nii.gz", "mha"])
def test_a_changed_byte_in_compressed_voxels_is_noticed(tmp_path, suffix):
    path = tmp_path / f"image.{suffix}"
    write_volume(IMAGE, path)
    content = bytearray(path.read_bytes())
    content[-300] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_volume(path)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has file names that are not Unicode")
@pytest.mark.parametrize("suffix", ["nrrd", "nii.gz"])
def test_a_path_that_itk_cannot_open(tmp_path, suffix):
    path = tmp_path / os.fsdecode(f"Sättiger.{suffix}".encode("latin-1"))
    write_volume(IMAGE, path)
    assert np.array_equal(read_volume(path).array, IMAGE.array)


def test_size_is_refused_from_the_header(tmp_path):
    path = tmp_path / "huge.nrrd"
    path.write_text("NRRD0004\ntype: double\ndimension: 3\nsizes: 9000 9000 9000\nendian: little\nencoding: raw\n\n")
    with pytest.raises(InputError, match="729,000,000,000 voxels"):
        read_volume(path)


def nifti_with(path, sform=None, scaling=None):
    write_volume(IMAGE, path)
    content = bytearray(path.read_bytes())
    if sform:
        rows = np.array(struct.unpack_from("<12f", content, 280)).reshape(3, 4)
        struct.pack_into("<2h", content, 252, 0, 1)
        struct.pack_into("<12f", content, 280, *sform(rows).ravel())
    if scaling:
        struct.pack_into("<2f", content, 112, *scaling)
    path.write_bytes(content)
    return path


def test_nifti_axes_rounded_to_three_decimals_are_read(tmp_path, capfd):
    read = read_volume(nifti_with(tmp_path / "rounded.nii", lambda rows: rows.round(3)))
    assert same_grid(read.grid, OBLIQUE)
    assert np.allclose(read.grid.directions.T @ read.grid.directions, np.eye(3), atol=1e-5)
    assert capfd.readouterr() == ("", "")


def test_the_header_alone_of_a_rounded_nifti_gives_its_frames(tmp_path):
    assert read_header(nifti_with(tmp_path / "rounded.nii", lambda rows: rows.round(3))).frames == 1


def test_true_shear_is_refused(tmp_path):
    shear = np.eye(4)
    shear[0, 1] = 0.1
    with pytest.raises(InputError, match=r"5\.7 degrees from perpendicular"):
        read_volume(nifti_with(tmp_path / "sheared.nii", lambda rows: rows @ shear))
    write_volume(Volume(IMAGE.array, Grid(OBLIQUE.shape, OBLIQUE.affine @ shear)), tmp_path / "sheared.nrrd")
    with pytest.raises(InputError, match="perpendicular"):
        read_volume(tmp_path / "sheared.nrrd")


def test_nifti_scaling_is_applied_and_nan_stays_nan(tmp_path):
    assert np.array_equal(read_volume(nifti_with(tmp_path / "a.nii", scaling=(0.5, -3))).array, IMAGE.array / 2 - 3)
    values = IMAGE.array.astype(np.float32)
    values[1, 2, 3] = np.nan
    write_volume(IMAGE.with_array(values), tmp_path / "b.nii.gz")
    assert np.array_equal(read_volume(tmp_path / "b.nii.gz").array, values, equal_nan=True)


def test_nifti_that_leaves_its_voxel_offset_at_zero(tmp_path):
    content = bytearray(nifti_with(tmp_path / "a.nii").read_bytes())
    struct.pack_into("<f", content, 108, 0)
    (tmp_path / "a.nii").write_bytes(content)
    assert np.array_equal(read_volume(tmp_path / "a.nii").array, IMAGE.array)


def test_text_named_as_nifti_is_refused(tmp_path):
    (tmp_path / "a.nii").write_text("hello world " * 100)
    with pytest.raises(InputError, match="not in the format of its name"):
        read_volume(tmp_path / "a.nii")


def test_big_endian_nifti(tmp_path):
    content = nifti_with(tmp_path / "little.nii").read_bytes()
    layout = "i10s18sihcc8h3f4h8f3fhcc4f2i80s24s2h18f16s4s"
    header = struct.pack(">" + layout, *struct.unpack_from("<" + layout, content))
    (tmp_path / "big.nii.gz").write_bytes(gzip.compress(header + bytes(4) + IMAGE.array.astype(">i2").tobytes()))
    assert np.array_equal(read_volume(tmp_path / "big.nii.gz").array, IMAGE.array)


def test_frames_keep_their_order_b_values_and_times(tmp_path):
    volumes = [noise(OBLIQUE, seed) for seed in range(3)]
    write_frames(volumes, tmp_path / "a.nrrd", b_values=[0, 50, 800], times=[0, 7.5, 60])
    frames = read_frames(tmp_path / "a.nrrd")
    assert (frames.b_values, frames.times) == ((0, 50, 800), (0, 7.5, 60))
    assert np.array_equal([v.array for v in frames.volumes], [v.array for v in volumes])
    with pytest.raises(InputError, match="3 volumes where one is expected"):
        read_volume(tmp_path / "a.nrrd")


def test_three_frames_of_bytes_are_a_list_and_no_colour_and_carry_no_date(tmp_path):
    write_frames([IMAGE.with_array(IMAGE.array.astype(np.uint8))] * 3, tmp_path / "a.nrrd")
    header = (tmp_path / "a.nrrd").read_bytes().partition(b"\n\n")[0]
    assert b"kinds: domain domain domain list" in header and b"GMT" not in header
    assert len(read_frames(tmp_path / "a.nrrd").volumes) == 3


@pytest.mark.parametrize("suffix", ["nii.gz", "nrrd", "mha"])
@pytest.mark.parametrize("count", [1, 3])
def test_four_dimensions_as_itk_writes_them(tmp_path, suffix, count):
    volumes = [noise(OBLIQUE, seed) for seed in range(count)]
    sitk.WriteImage(sitk.JoinSeries([volume.to_sitk() for volume in volumes]), tmp_path / f"dwi.{suffix}")
    (tmp_path / "dwi.bval").write_text(" ".join(["0", "400", "800"][:count]) + "\n")
    frames = read_frames(tmp_path / f"dwi.{suffix}")
    assert np.array_equal([v.array for v in frames.volumes], [v.array for v in volumes])
    assert same_grid(frames.volumes[0].grid, OBLIQUE) and frames.b_values == (0, 400, 800)[:count]


@pytest.mark.parametrize("name", ["shot.png", "shot.nii.gz", "shot.nrrd", "shot.mha"])
def test_a_colour_screenshot_is_refused(tmp_path, name):
    Image.new("RGB", (20, 20), "red").save(tmp_path / "shot.png")
    if name != "shot.png":
        sitk.WriteImage(sitk.ReadImage([str(tmp_path / "shot.png")] * 4), tmp_path / name)
    with pytest.raises(InputError, match=r"colour picture|not a DICOM series or"):
        read_frames(tmp_path / name)
