"""The flags of ``import``."""

import argparse

from rectal_radiomics.cli.flags import add_jobs

HELP = "sort DICOM folders into patients, visits and sequences, and write a cohort table"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dicom_dir", metavar="DICOM_DIR", help="a folder with DICOM files at any depth")
    parser.add_argument("--out", required=True, metavar="DIR", help="for cohort.csv, its images and import.txt")
    add_jobs(parser)
