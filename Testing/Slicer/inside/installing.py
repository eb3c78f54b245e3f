"""The first start, with clean settings."""

from pathlib import Path

import slicer


def manager():
    model = slicer.app.extensionsManagerModel()
    model.setInteractive(False)
    assert Path(model.extensionsInstallPath()).is_relative_to(Path.cwd())
    return model


def check_no_server_is_known():
    assert manager().serverUrl().toString() == ""


def check_the_macos_archive_unpacks_for_a_revision_that_it_was_not_told_of():
    """By Slicer's own code for macOS, which runs on any system that it is told is one."""
    model, folder = manager(), Path("as-on-macos").resolve()
    system, revision = model.slicerOs, model.slicerRevision
    folder.mkdir()
    model.slicerOs, model.slicerRevision = "macosx", "34777"
    try:
        assert model.extractExtensionArchive("RectalRadiomics", str(Path("macos.zip").resolve()), str(folder))
    finally:
        model.slicerOs, model.slicerRevision = system, revision
    assert sorted(path.name for path in folder.glob("*/*")) == ["lib", "share"]
    assert (folder / "RectalRadiomics/lib/Slicer-5.12/qt-scripted-modules/RectalRadiomics.py").is_file()


def check_the_archive_installs_from_file():
    assert not hasattr(slicer.modules, "rectalradiomics")
    assert manager().installExtension(str(Path("extension.zip").resolve()))
    assert manager().isExtensionInstalled("RectalRadiomics")
