"""The first start, with clean settings."""

from pathlib import Path

import slicer


def check_the_archive_installs_from_file():
    assert not hasattr(slicer.modules, "rectalradiomics")
    manager = slicer.app.extensionsManagerModel()
    manager.setInteractive(False)
    assert Path(manager.extensionsInstallPath()).is_relative_to(Path.cwd())
    assert manager.installExtension(str(Path("extension.zip").resolve()))
    assert manager.isExtensionInstalled("RectalRadiomics")
