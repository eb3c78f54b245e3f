"""The flags of ``import``."""

import argparse

HELP = "sort DICOM folders into patients, visits and sequences, and write a cohort table"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dicom_dir", metavar="DICOM_DIR", help="a folder with DICOM files at any depth")
    parser.add_argument("--out", required=True, metavar="DIR", help="for cohort.csv, its images and import.txt")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes to use (default: one for each core)")
