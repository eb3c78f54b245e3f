"""The flags of ``phantom``."""

import argparse

from rectal_radiomics.cli.flags import add_jobs
from rectal_radiomics.phantom import SCANNERS, SEQUENCES, TUMOURS, VISITS

HELP = "write synthetic patients: images, contours and a cohort table"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--patients", type=int, required=True, metavar="N", help="how many to write")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="each seed gives other patients (default: 0)")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for cohort.csv and the images")
    parser.add_argument(
        "--sequences", default=",".join(SEQUENCES), metavar="A,B", help="the images to write (default: %(default)s)"
    )
    parser.add_argument(
        "--visits", default=",".join(VISITS), metavar="A,B", help="the visits to write (default: %(default)s)"
    )
    parser.add_argument("--scanners", default="A", metavar="A,B", help=f"any of {','.join(SCANNERS)} (default: A)")
    parser.add_argument(
        "--tumours", default="usual", metavar="A,B", help=f"any of {','.join(TUMOURS)} (default: usual)"
    )
    add_jobs(parser)
