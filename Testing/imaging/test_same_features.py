"""However files store a patient, the features are the same."""

import numpy as np
import pytest

from rectal_radiomics.features.extraction import extract_patient
from rectal_radiomics.features.protocol import load_protocol
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.scan_files import ScanFiles
from rectal_radiomics.imaging.writing import write_volume
from support.volumes import ball, grid, noise, stored_as

T2W, ADC = grid((12, 48, 48), (3, 0.7, 0.7), (20, 0, 0)), grid((9, 24, 24), (4.5, 1.8, 1.8), (4, 3, 0))


def features(folder, suffix, protocol, **volumes):
    paths = {name: folder / f"{name}.{suffix}" for name in volumes}
    for name, volume in volumes.items():
        write_volume(volume, paths[name])
    scan = Scan(ScanFiles({"t2w": paths["t2w"], "adc": paths["adc"]}, {"tumour": paths["tumour"]}))
    return extract_patient({"pre": scan}, load_protocol(protocol).extraction).values


@pytest.mark.parametrize("protocol", ["robust", "standard", "delta"])
@pytest.mark.parametrize("unit", [1e-3, 1e-6])
def test_axis_order_origin_rounding_mask_value_and_adc_unit(tmp_path, protocol, unit):
    t2w, adc, tumour = noise(T2W), noise(ADC, mean=1000), ball(T2W, 9, (1, 2, 0))
    plain = features(tmp_path, "nrrd", protocol, t2w=t2w, adc=adc, tumour=tumour)
    tumour = stored_as(tumour.with_array(tumour.array * np.uint8(255)), (1, 2, 0), [0])
    tumour.grid.affine[:3, 3] += 0.0004
    adc = stored_as(adc.with_array((adc.array * unit).astype(np.float32)), (0, 2, 1), [0, 1])
    other = features(tmp_path, "nii.gz", protocol, t2w=stored_as(t2w, (2, 1, 0), [1, 2]), adc=adc, tumour=tumour)
    assert len(plain) > 30 and other == pytest.approx(plain, rel=1e-5, abs=1e-6, nan_ok=True)
