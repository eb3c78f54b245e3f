"""Flags that several commands share."""

import argparse


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="patients at once (default: one for each core)")


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=("builtin", "pyradiomics"),
        default="builtin",
        help="what computes features (default: builtin)",
    )
