"""From approved contours to drafts through the real nnU-Net v2, on synthetic patients and a CPU.

    python Testing/Benchmarks/nnunet.py WORK_FOLDER

Needs the extra "nnunet". The network is cut down so that it trains in minutes; its Dice says nothing of real tumours.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import rectal_radiomics as rr
from rectal_radiomics.imaging.regions import read_regions

TRAINING, UNSEEN, EPOCHS, STEPS = 15, 5, 30, 50
NAME = "Dataset501_RectalRadiomics"


def nnunet(command, *arguments):
    subprocess.run([Path(sys.executable).with_name(command), "-d", "501", *arguments], check=True)


def add_small_configuration(path):
    plans = json.loads(path.read_text())
    small = json.loads(json.dumps(plans["configurations"]["2d"]))
    small |= {"data_identifier": "small", "spacing": [1.25, 1.25], "patch_size": [96, 96], "batch_size": 6}
    shape = small["architecture"]["arch_kwargs"]
    shape |= {"n_stages": 4, "features_per_stage": [8, 16, 32, 64], "n_conv_per_stage_decoder": [2, 2, 2]}
    shape |= {key: shape[key][:4] for key in ("kernel_sizes", "strides", "n_conv_per_stage")}
    plans["configurations"]["small"] = small
    path.write_text(json.dumps(plans))


def train():
    os.environ["nnUNet_n_proc_DA"] = "0"  # noqa: SIM112
    import torch
    from nnunetv2.run.run_training import get_trainer_from_args

    trainer = get_trainer_from_args("501", "small", 0, device=torch.device("cpu"))
    trainer.num_epochs, trainer.num_iterations_per_epoch, trainer.num_val_iterations_per_epoch = EPOCHS, STEPS, 2
    trainer.oversample_foreground_percent = 0.67
    trainer.run_training()


def main(work):
    work = Path(work).resolve()
    for name in ("nnUNet_raw", "nnUNet_preprocessed", "nnUNet_results"):
        os.environ[name] = str(work / "network" / name)
    if not list(work.glob("network/nnUNet_results/*/*/fold_0/checkpoint_final.pth")):
        known = rr.phantom(TRAINING, work / "known", seed=1, sequences="t2w")
        print(rr.nnunet_dataset(known.cohort, work / "network").summary)
        nnunet("nnUNetv2_plan_and_preprocess", "--verify_dataset_integrity", "--no_pp", "-npfp", "1")
        add_small_configuration(work / "network/nnUNet_preprocessed" / NAME / "nnUNetPlans.json")
        nnunet("nnUNetv2_preprocess", "-c", "small", "-np", "1")
        train()

    unseen = rr.phantom(UNSEEN, work / "unseen", seed=2, sequences="t2w")
    table = pd.read_csv(unseen.cohort)
    table.drop(columns="segmentation").to_csv(work / "unseen/bare.csv", index=False)
    clock = []
    before = os.times()
    drafted = rr.draft(
        work / "unseen/bare.csv", work / "network/nnUNet_results" / NAME, progress=lambda *_: clock.append(time.time())
    )
    cpu = os.times().children_user - before.children_user
    print(drafted.summary, *drafted.problems, sep="\n")
    first, *later = np.diff(clock)
    print(f"First visit {first:.1f} s, each later one {np.median(later):.1f} s; {cpu:.0f} CPU s in all")

    rows = []
    truths = table.set_index(["patient", "visit"]).segmentation
    for draft in drafted.drafts:
        truth = read_regions(work / "unseen" / truths[draft.patient, draft.visit])
        found = read_regions(draft.path, truth["mesorectum"].grid)
        for region in drafted.regions:
            right, drawn = truth[region].array, found[region].array
            if right.any():
                dice = 2 * (right & drawn).sum() / (right.sum() + drawn.sum())
                rows.append({"region": region, "visit": draft.visit, "dice": dice})
    print(pd.DataFrame(rows).groupby(["region", "visit"]).dice.agg(["count", "mean", "min"]).round(2))


if __name__ == "__main__":
    main(sys.argv[1])
