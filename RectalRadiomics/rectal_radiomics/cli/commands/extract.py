"""The flags of ``extract``."""

import argparse

from rectal_radiomics.cli.commands.accept import add_accept
from rectal_radiomics.cli.flags import add_engine, add_id, add_jobs

HELP = "compute a cohort's features; a rerun computes only what is missing or changed"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cohort", metavar="COHORT", help="CSV or xlsx with a row per patient and visit")
    parser.add_argument(
        "--protocol",
        default=argparse.SUPPRESS,
        metavar="P",
        help="a shipped protocol, a protocol file, a pyradiomics parameter file or a model",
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
