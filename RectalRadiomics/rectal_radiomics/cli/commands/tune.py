"""The flags of ``tune``."""

import argparse

from rectal_radiomics.cli.study_flags import add_model_flags, add_stored_model, add_study_flags

HELP = "update a stored model to your own cohort or scanner, or complete a published one"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_stored_model(parser)
    add_study_flags(parser, "the column with the outcome; without it, adapt to new scanners", needs_outcome=False)
    add_model_flags(parser)
