"""The flags of ``segment``."""

import argparse

from rectal_radiomics.cli.flags import add_accept

HELP = "complete a few marks into the tumour, rectum and mesorectum, correct a draft, or carry contours over"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE", help="the T2w image")
    parser.add_argument(
        "--marks",
        required=True,
        metavar="MARKS",
        help="a .seg.nrrd with segments named Tumour, Rectum, Mesorectum, 'Tumour seed', Background or "
        "'Not tumour' and the like, or a label map with 1 tumour, 2 mesorectum, 3 rectum, 4 background and "
        "5 tumour seed",
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="the segmentation to write")
    parser.add_argument("--regions", metavar="A,B", help="the regions to complete (default: all that have marks)")
    parser.add_argument("--adc", metavar="FILE", help="an ADC map, to help find the tumour")
    parser.add_argument("--dce", metavar="FILE", help="DCE phases, or one enhanced image, to help find the tumour")
    parser.add_argument(
        "--from-image",
        metavar="EARLIER",
        help="MARKS are finished contours on this scan: carry them to IMAGE as a draft",
    )
    parser.add_argument(
        "--seeds", action="store_true", help="the tumour's marks only lie somewhere inside it, and are to grow"
    )
    parser.add_argument("--draft", metavar="FILE", help="contours on IMAGE to start from, which MARKS then correct")
    add_accept(parser)
