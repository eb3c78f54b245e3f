import argparse

HELP = "Complete a few marks into the tumour, rectum and mesorectum, or carry contours to a later scan."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", metavar="IMAGE", help="the T2w image")
    parser.add_argument(
        "--marks",
        required=True,
        metavar="MARKS",
        help="a .seg.nrrd with segments named Tumour, Rectum, Mesorectum, Background or 'Not tumour' and the like, "
        "or a label map with 1 tumour, 2 mesorectum, 3 rectum and 4 background",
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
