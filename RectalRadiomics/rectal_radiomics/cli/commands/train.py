"""The flags of ``train``."""

import argparse

from rectal_radiomics.cli.study_flags import add_model_flags, add_study_flags

HELP = "train a combined model on a features table, and validate it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_flags(parser, "the column with the outcome; several, with commas, each get a folder")
    parser.add_argument("--protocol", metavar="P", help="whose recipe to follow (default: the table's, or standard)")
    parser.add_argument("--clinical", default=(), metavar="A,B", help="clinical columns to combine with the signature")
    parser.add_argument(
        "--features",
        default=(),
        metavar="GLOB",
        help="columns for the signature, with commas (default: the radiomic ones)",
    )
    parser.add_argument(
        "--moment",
        metavar="WHEN",
        help="when the model is used: before-treatment (the default), during-treatment, after-treatment, after-surgery",
    )
    add_model_flags(parser)

    method = parser.add_argument_group("further analyses")
    method.add_argument("--horizon", type=float, metavar="YEARS", help="with --time, survival this long (default: 5)")
    method.add_argument("--recipe", metavar="R", help="a shipped recipe or a recipe file, in place of the protocol's")
    method.add_argument(
        "--most-features", type=int, metavar="N", help="store a signature short enough to print, such as one of 10"
    )
    method.add_argument(
        "--retest", action="append", default=[], metavar="FILE", help="features from other contours, for an ICC filter"
    )
    method.add_argument(
        "--split", metavar="HOW", help="also report one split: random, none, a date column, or COLUMN=TEST_VALUE"
    )
    method.add_argument("--subgroups", metavar="COLUMN", help="a clinical category whose groups get their own cut-offs")
    method.add_argument("--cutoff", metavar="TARGET", help="such as sensitivity=0.9, in place of Youden's cut-off")
    method.add_argument("--compare", default=(), metavar="A,B+C", help="columns that are comparators on their own")
    method.add_argument(
        "--grade", metavar="COLUMN", help="also draw the score and features by this column, such as TRG"
    )
    method.add_argument("--agreement", default=(), metavar="A=B", help="pairs of columns to compare by kappa")
