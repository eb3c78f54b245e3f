"""Flags that several commands share."""

import argparse


def add_cohort(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "cohort", metavar="COHORT", help="a cohort table: CSV or xlsx, with a row per patient and visit"
    )


def add_accept(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="[PATIENT=]KEY",
        help="accept a finding that you have looked at, such as stray:tumour; repeat it for more",
    )


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="patients at once (default: one for each core)")


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=("builtin", "pyradiomics"),
        default="builtin",
        help="what computes features (default: builtin)",
    )


def add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", metavar="COLUMN", help="the patient column, where its name does not show it")
