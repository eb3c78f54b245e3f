"""``python -m rectal_radiomics``."""

import sys

from rectal_radiomics.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
