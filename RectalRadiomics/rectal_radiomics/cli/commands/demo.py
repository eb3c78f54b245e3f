"""The flags of ``demo``."""

import argparse

from rectal_radiomics.cli.flags import add_jobs

HELP = "run a whole study on synthetic patients, from images to a new patient's probability"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="demo", metavar="DIR", help="a new folder (default: demo)")
    parser.add_argument(
        "--patients", type=int, default=argparse.SUPPRESS, metavar="N", help="the size of the cohort (default: 100)"
    )
    add_jobs(parser)
