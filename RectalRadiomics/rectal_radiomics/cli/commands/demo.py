"""The flags of ``demo``."""

import argparse

from rectal_radiomics.cli.flags import add_jobs

HELP = "run the whole path on synthetic patients"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="demo", metavar="DIR", help="a new folder (default: demo)")
    parser.add_argument("--patients", type=int, default=argparse.SUPPRESS, metavar="N", help="the size of the cohort")
    add_jobs(parser)
