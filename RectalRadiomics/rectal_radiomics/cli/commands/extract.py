"""The flags of ``extract``."""

import argparse

from rectal_radiomics.cli.flags import add_accept, add_cohort, add_engine, add_id, add_jobs

HELP = "compute a cohort's features; a rerun computes only what is missing or changed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument(
        "--protocol",
        default=argparse.SUPPRESS,
        metavar="P",
        help="a protocol's name or file, a pyradiomics parameter file, or a model (default: robust)",
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the features table, .csv or .xlsx")
    add_engine(parser)
    add_jobs(parser)
    add_accept(parser)
    add_id(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    parser.add_argument(
        "--retest",
        type=int,
        metavar="N",
        help="also extract N patients with varied contours, for an ICC filter (default: as the protocol says)",
    )
