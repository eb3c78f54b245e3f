"""The flags of ``maps``."""

import argparse

from rectal_radiomics.cli.flags import add_accept, add_cohort, add_id, add_jobs

HELP = "write maps that show where in each region a model's or a protocol's features are high"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cohort(parser)
    parser.add_argument("--model", metavar="M", help="map the features that this model uses")
    parser.add_argument("--protocol", metavar="P", help="or those of a protocol or a pyradiomics parameter file")
    parser.add_argument("--features", default="*", metavar="GLOB", help="only the columns that match, such as '*glcm*'")
    parser.add_argument("--patients", default="", metavar="A,B", help="only those with these IDs")
    parser.add_argument("--radius", type=int, metavar="N", help="the kernel's radius in voxels (default: 1)")
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for maps.csv and the maps")
    add_jobs(parser)
    add_accept(parser)
    add_id(parser)
