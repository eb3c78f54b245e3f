"""All that needs Slicer. Importing it needs none of the extra packages."""

import sys
from pathlib import Path

MODULE_FOLDER = Path(__file__).resolve().parents[1]
RESOURCES = MODULE_FOLDER / "Resources"

# Slicer appends module folders to the path, where a pip-installed core of another version would win over ours.
sys.path.insert(0, str(MODULE_FOLDER))
