"""The flags of ``draft``."""

import argparse

from rectal_radiomics.cli.flags import add_cohort, add_id

HELP = "draft the contours that a cohort lacks, with an nnU-Net v2 model"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument(
        "--network", required=True, metavar="DIR", help="a model folder that you trust: weights can run code"
    )
    parser.add_argument("--channels", default="", metavar="A,B", help="the image for each channel, such as t2w,adc")
    parser.add_argument(
        "--labels",
        default="",
        metavar="LABEL=REGION,...",
        help="which region each of its labels is, such as lesion=tumour",
    )
    parser.add_argument("--device", default="auto", metavar="D", help="cpu, cuda or mps (default: cuda if present)")
    add_id(parser)
