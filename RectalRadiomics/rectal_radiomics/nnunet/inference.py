"""Running a trained network on one visit, through nnU-Net's own predictor."""

import io
import os
import warnings
from contextlib import redirect_stdout
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import numpy as np

from rectal_radiomics.errors import InputError
from rectal_radiomics.imaging.reading import read_volume
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.nnunet.channels import channel_images, write_channels
from rectal_radiomics.nnunet.network import Network


def require_nnunet() -> None:
    if find_spec("nnunetv2") is None:
        raise InputError(
            "Drafts need nnU-Net, which is not installed",
            "install Slicer's NNUNet extension and let it install its packages, or run: pip install nnunetv2",
        )


def predict_regions(scan: Scan, network: Network, device: str, scratch: Path) -> dict[str, Volume]:
    """Each of the network's regions, on the grid of its first channel."""
    images = channel_images(scan, network.sequences)
    with TemporaryDirectory(dir=scratch) as folder, redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        predictor = _predictor(network.folder, network.folds, network.checkpoint, device)
        # The network's own reader and writer know which way round it saw its training images.
        files = predictor.plans_manager.image_reader_writer_class()
        ending = predictor.dataset_json["file_ending"]
        paths = write_channels(images, Path(folder), "visit", ending)
        voxels, properties = files.read_images([str(path) for path in paths])
        result = Path(folder, f"labels{ending}")
        files.write_seg(predictor.predict_single_npy_array(voxels, properties), str(result), properties)
        labels = np.array(read_volume(result).array)
    return {region: images[0].with_array(np.isin(labels, values)) for region, values in network.regions.items()}


@cache
def _predictor(folder: Path, folds: tuple[str, ...], checkpoint: str, device: str) -> Any:
    import torch
    from joblib import cpu_count
    from nnunetv2.inference.predict_from_raw_data import nnUNetPredictor
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # Its own lock is a semaphore, which a worker that is stopped would leave behind.
    os.environ.setdefault("nnUNet_compile", "false")
    torch.set_num_threads(cpu_count())
    if device == "auto":
        device = "cpu"
        if torch.cuda.is_available():
            device = "cuda"
    # Averaging over mirror images takes up to eight times as long, which only a graphics card makes bearable.
    predictor = nnUNetPredictor(device=torch.device(device), use_mirroring=device != "cpu", allow_tqdm=False)
    try:
        predictor.initialize_from_trained_model_folder(str(folder), folds, checkpoint)
    except Exception as error:
        raise InputError(
            f"nnU-Net cannot load {folder} ({' '.join(str(error).split())[:200]})",
            "copy the folder whole, and install any trainer of its own that it was made with.",
        ) from None
    if predictor.configuration_manager.previous_stage_name:
        raise InputError(f"{folder} is the second stage of a cascade", "choose its 3d_lowres or 3d_fullres model.")
    return predictor
