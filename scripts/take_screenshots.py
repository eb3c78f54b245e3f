"""Take the pictures in docs/images from the real Slicer, by pressing the module's widgets on a synthetic patient.

Run it with any Python: python scripts/take_screenshots.py. It starts Slicer, in which it runs again.
"""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
sys.path.insert(0, str(ROOT / "Testing"))


def take_all() -> None:
    import slicer
    from PIL import Image

    from RectalRadiomicsLib.scene.contours import drawnRegions, segmentFor
    from RectalRadiomicsLib.scene.logic import RectalRadiomicsLogic
    from support import slicer_driver as user

    def take(name: str, *, panel: bool = False) -> None:
        user.screenshot(path := IMAGES / f"{name}.png")
        dock = user.find("PanelDockWidget").geometry
        picture = Image.open(path).convert("RGB")
        (picture.crop((0, dock.top(), dock.right() + 1, dock.bottom())) if panel else picture).save(path, optimize=True)

    user.fill_screen()
    user.open_module()
    user.find("DataProbeCollapsibleWidget").collapsed = True
    user.click("sample")
    user.click("uncertainty")
    user.click("predict")
    take("screenshot")
    user.set_theme("Dark Slicer")
    take("screenshot-dark")
    user.set_theme("Slicer")
    user.tab("Images")
    take("images", panel=True)

    user.tab("Segment")
    state = user.state()
    tumour = drawnRegions(state, "pre")["tumour"]
    state.segmentation("pre").GetSegmentation().ClearSegment(segmentFor(state, "pre", "tumour"))
    user.click("tumour")
    last = len(tumour.array) - 1
    for index in (0, last, last // 2):
        user.stroke(user.outline(tumour, index))
    user.pause()
    user.click("tumourComplete")
    slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode().JumpSliceByOffsetting(
        *user.outline(tumour, last // 3)[0]
    )
    take("segment")
    user.click("discard")

    user.close_scene()
    RectalRadiomicsLogic().run("phantom", "--patients", 60, "--sequences", "t2w", "--visits", "pre", "--out", "study")
    user.tab("Cohort")
    user.answering(Path("study/cohort.csv").resolve())
    user.click("openTable")
    user.click("extractCohort")
    take("cohort", panel=True)
    user.tab("Models")
    user.choose("outcome", "pcr")
    user.tick("clinicalColumns", "cT", "cN", "cea")
    user.click("runStudy")
    take("models", panel=True)


def main() -> int:
    from support.slicer_app import ABSENT, clean_app

    if ABSENT:
        sys.exit(ABSENT)
    with tempfile.TemporaryDirectory() as home, clean_app(Path(home)) as app:
        app.install_packages()
        done = app.run(Path(__file__).resolve(), checkout=True)
    print(done.stdout if done.returncode else f"Wrote {IMAGES}")
    return done.returncode


if __name__ == "__main__":
    if hasattr(sys.modules.get("slicer"), "app"):
        from support.slicer_driver import run_and_exit

        run_and_exit(take_all)
    else:
        sys.exit(main())
