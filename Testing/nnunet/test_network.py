import json

import pytest

from rectal_radiomics import InputError
from rectal_radiomics.nnunet.network import read_network


def model_folder(folder, channels, labels):
    folder = folder / "Dataset007" / "nnUNetTrainer__nnUNetPlans__3d_fullres"
    for fold in ("fold_0", "fold_3"):
        (folder / fold).mkdir(parents=True)
        (folder / fold / "checkpoint_final.pth").touch()
    (folder / "plans.json").write_text("{}")
    description = {"channel_names": dict(enumerate(channels)), "labels": {"background": 0, **labels}}
    (folder / "dataset.json").write_text(json.dumps(description))


def test_names_say_what_channels_and_labels_are(tmp_path):
    model_folder(tmp_path, ["T2-weighted", "ADC"], {"Bladder": 1, "Tumor": 2, "mesorectal fat": 3})
    network = read_network(tmp_path)
    assert (network.sequences, network.folds) == (("t2w", "adc"), ("0", "3"))
    assert (network.regions, network.unused) == ({"tumour": (2,), "mesorectum": (3,)}, ("bladder",))


def test_what_the_names_do_not_say_is_asked(tmp_path):
    model_folder(tmp_path, ["MRI"], {"wall": [1, 3], "lumen": 2, "target": 3})
    with pytest.raises(InputError, match="--labels wall=tumour"):
        read_network(tmp_path)
    with pytest.raises(InputError, match="channels are MRI"):
        read_network(tmp_path, labels="target=tumour")
    network = read_network(tmp_path, "T2w", "Target=tumor, wall=rectum, lumen=rectum")
    assert network.regions == {"tumour": (3,), "rectum": (1, 2, 3)}


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not an nnU-Net v2 model folder"):
        read_network(tmp_path)
