"""Features from SimpleITK images in memory."""

import numpy as np
import pytest
import SimpleITK as sitk

from rectal_radiomics import InputError, extract_image
from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from support.textured import axial, lump, textured

IMAGE, MASK = axial(textured(mean=1000)).to_sitk(), axial(lump()).to_sitk()
MEAN = {"featureClass": {"firstorder": ["Mean"]}}


@pytest.mark.parametrize("sequence", ["t2w", "adc"])
def test_it_gives_what_the_same_files_give(tmp_path, sequence):
    sitk.WriteImage(IMAGE, tmp_path / "image.nrrd")
    sitk.WriteImage(MASK, tmp_path / "mask.nrrd")
    scan = Scan(ScanFiles({sequence: tmp_path / "image.nrrd"}, {"tumour": tmp_path / "mask.nrrd"}))
    expected = extract_patient({"pre": scan}, load_protocol("standard").extraction).values
    found = extract_image(IMAGE, sitk.DICOMOrient(MASK, "SAR"), "standard", sequence=sequence)
    assert {f"pre_tumour_{sequence}_{name}": value for name, value in found.items()} == pytest.approx(expected)


def test_a_label_chooses_among_several():
    labels = lump() + 2 * np.uint8(lump(radii=(1.5, 5, 5)))
    found = extract_image(IMAGE, axial(labels).to_sitk(), MEAN, label=3)
    assert found["original_firstorder_Mean"] == pytest.approx(textured(mean=1000)[labels == 3].mean())
    with pytest.raises(InputError, match="label"):
        extract_image(IMAGE, axial(labels).to_sitk(), MEAN)


def test_an_empty_value_has_its_reason():
    found = extract_image(IMAGE, MASK * 0, MEAN)
    assert np.isnan(found["original_firstorder_Mean"])
    assert found.reasons == {"original_firstorder_Mean": "the region is empty"}


def test_what_cannot_be_used_is_refused():
    with pytest.raises(InputError, match="no features from 'adc'"):
        extract_image(IMAGE, MASK, "delta", sequence="adc")
    with pytest.raises(InputError, match="SimpleITK image"):
        extract_image(textured(), MASK)


def test_it_passes_the_gate():
    stray = np.pad(lump(), [(0, 12), (0, 0), (0, 0)])
    stray[-1, 20, 20] = True
    image, mask = axial(textured(stray.shape)).to_sitk(), axial(stray).to_sitk()
    with pytest.raises(InputError) as refusal:
        extract_image(image, mask, MEAN)
    assert refusal.value.kind == "stray"
    assert [finding.accepted for finding in extract_image(image, mask, MEAN, accept="stray").findings] == [True]
