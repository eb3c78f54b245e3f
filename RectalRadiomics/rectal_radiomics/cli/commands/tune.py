"""The flags of ``tune``."""

import argparse

from rectal_radiomics.cli.study_flags import add_model_flags, add_stored_model, add_study_flags

HELP = "update a stored model to your own cohort, or complete a published one"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_stored_model(parser)
    add_study_flags(parser)
    add_model_flags(parser)
