"""The flags of ``models``."""

import argparse

HELP = "list the stored models and their status"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""
