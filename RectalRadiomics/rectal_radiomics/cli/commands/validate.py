"""The flags of ``validate``."""

import argparse

from rectal_radiomics.cli.study_flags import add_stored_model, add_study_flags

HELP = "test a stored model, unchanged, on a new cohort"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_stored_model(parser)
    add_study_flags(parser)
