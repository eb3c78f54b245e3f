"""The flags of ``check``."""

import argparse

from rectal_radiomics.cli.flags import add_jobs

HELP = "find what is missing, misaligned, empty or duplicated in a cohort, and draw its contours on each sequence"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cohort", metavar="COHORT", help="a CSV or xlsx table with a row for each patient and visit")
    parser.add_argument("--protocol", default="standard", metavar="P", help="a name or a file (default: standard)")
    parser.add_argument("--out", metavar="DIR", help="for check.html and check.csv (default: check, beside the table)")
    add_jobs(parser)
