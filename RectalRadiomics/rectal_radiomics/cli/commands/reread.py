"""The flags of ``reread``."""

import argparse

from rectal_radiomics.cli.flags import add_cohort, add_id

HELP = "list a random subset of a cohort for a second reader, without contours or clinical values"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument("--reader", required=True, metavar="NAME", help="the second reader's name or initials")
    parser.add_argument("--patients", type=int, default=30, metavar="N", help="how many to draw (default: 30)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="another seed draws other patients")
    add_id(parser)
