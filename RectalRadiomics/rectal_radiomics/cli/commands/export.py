"""The flags of ``export``."""

import argparse

from rectal_radiomics.cli.flags import add_cohort, add_jobs

HELP = "write contours as DICOM SEG, and measurements with a probability as a DICOM report"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the DICOM files")
    parser.add_argument("--dicom", metavar="DIR", help="the DICOM folder that the table's images were converted from")
    parser.add_argument("--model", metavar="M", help="a stored model's name, or a model file, for a probability")
    parser.add_argument("--join", metavar="FILE", help="a spreadsheet with the model's clinical values, by ID")
    add_jobs(parser)
