"""The flags of ``nnunet-dataset``."""

import argparse

from rectal_radiomics.cli.flags import add_cohort, add_id, add_jobs

HELP = "write a cohort's approved contours as an nnU-Net v2 data set"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the data set")
    parser.add_argument("--sequences", default="t2w", metavar="A,B", help="the network's channels (default: t2w)")
    parser.add_argument(
        "--regions", default="tumour,mesorectum", metavar="A,B", help="its labels (default: tumour,mesorectum)"
    )
    parser.add_argument("--number", type=int, default=501, metavar="N", help="the data set's number (default: 501)")
    add_id(parser)
    add_jobs(parser)
