"""The flag that accepts a finding, for every command that passes the gate."""

import argparse


def add_accept(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        metavar="[PATIENT=]KEY",
        help="accept a finding that you have looked at, such as stray:tumour; repeat it for more",
    )
