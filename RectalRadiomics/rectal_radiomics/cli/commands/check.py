"""The flags of ``check``."""

import argparse

from rectal_radiomics.cli.flags import add_accept, add_cohort, add_id, add_jobs

HELP = "find what is wrong with a cohort's images and contours, and draw the contours on each sequence"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument(
        "--protocol",
        default=argparse.SUPPRESS,
        metavar="P",
        help="the protocol or model to check for (default: robust)",
    )
    parser.add_argument("--out", metavar="DIR", help="for check.html and check.csv (default: check, beside the table)")
    add_jobs(parser)
    add_accept(parser)
    add_id(parser)
    parser.add_argument("--no-pages", dest="pages", action="store_false", help="write check.csv alone")
