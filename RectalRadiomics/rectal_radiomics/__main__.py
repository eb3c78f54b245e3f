"""``python -m rectal_radiomics``."""

import sys

from rectal_radiomics.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
