"""The flags of ``predict``."""

import argparse

from rectal_radiomics.cli.flags import add_accept, add_engine, add_id, add_jobs

HELP = "give each patient a model's probability, nomogram and page"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", metavar="COHORT_OR_TABLE", help="a cohort table, or a table of features and clinical values"
    )
    parser.add_argument(
        "--model", required=True, metavar="M", help="a stored model's name, a model file, or the folder with one"
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for predictions.csv and the pages")
    parser.add_argument("--join", metavar="FILE", help="a spreadsheet with the model's clinical values, by ID")
    add_id(parser)
    add_accept(parser)
    parser.add_argument(
        "--unproven",
        action="store_true",
        help="give the probability of a model that did not beat chance, marked as such",
    )
    add_engine(parser)
    add_jobs(parser)
    parser.add_argument(
        "--contour-variations",
        type=int,
        nargs="?",
        const=20,
        default=0,
        metavar="N",
        help="repeat over N plausible variations of the contours (20 if N is left out), and give the range",
    )
    parser.add_argument("--no-pages", dest="pages", action="store_false", help="write the tables alone")
