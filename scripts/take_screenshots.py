"""Take the pictures in docs/images from the real Slicer, by pressing the module's widgets on a synthetic patient.

Run it with any Python: python scripts/take_screenshots.py. It starts Slicer, in which it runs again.
"""

import argparse
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
DARK = ("screenshot-dark", "compare-dark")
sys.path.insert(0, str(ROOT / "Testing"))


def take_all(folder: Path) -> None:
    """Each layout in both themes. The manual's own pictures are some of those at 1366 x 768."""
    import slicer
    from PIL import Image

    from rectal_radiomics.tables.sheet import read_sheet, write_sheet
    from RectalRadiomicsLib.scene.contours.regions import drawnRegions, segmentFor
    from support import slicer_driver as user

    def take(name: str) -> None:
        for suffix, theme in {"-dark": "Dark Slicer", "": "Slicer"}.items():
            if folder != IMAGES or not suffix or name + suffix in DARK:
                if suffix or slicer.app.palette().window().color().lightness() < 128:
                    user.set_theme(theme)
                path = folder / f"{name}{suffix}.png"
                user.screenshot(path)
                Image.open(path).convert("RGB").save(path, optimize=True)

    slicer.util.setStatusBarVisible(False)
    user.fill_screen()
    user.open_module()
    logic = user.module().logic
    user.click("sample")
    user.click("uncertainty")
    user.click("predict")
    take("screenshot")
    user.tab("Images")
    take("images")

    user.tab("Segment")
    visit = logic.state.pre
    tumour = drawnRegions(visit)["tumour"]
    visit.segmentation.GetSegmentation().ClearSegment(segmentFor(visit, "tumour"))
    user.click("tumour")
    user.mark("tumour", tumour, corners=48)
    user.settle()
    user.click("nextOutline")
    take("segment")
    user.click("apply")
    user.choose("visit", "After")
    user.unfold("measurements")
    user.click("measured.fascia_distance.show")
    take("compare")
    user.find("measurements").collapsed = True

    user.close_scene()
    logic.run(
        "phantom", "--patients", 60, "--sequences", "t2w", "--visits", "pre", "--scanners", "A,B", "--out", "study"
    )
    table = Path("study/cohort.csv").resolve()
    rows = read_sheet(table).rows
    rows[4]["t2w"] = rows[4]["t2w"].replace("t2w.nrrd", "t2.nrrd")
    rows[7]["segmentation"] = rows[8]["segmentation"] = ""
    write_sheet(table, list(rows[0]), rows)
    user.tab("Cohort")
    user.answering(table)
    user.click("openTable")
    user.click("check")
    take("cohort")
    user.click("extractCohort")
    user.tab("Models")
    user.choose("outcome", "pcr")
    user.tick("clinicalColumns", "cT", "cN", "cea")
    user.click("runStudy")
    take("models")


def main() -> int:
    from support.slicer_app import ABSENT, clean_app

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=IMAGES, help="another folder gets every picture in both themes")
    parser.add_argument("--screen", default="1366x768")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    if ABSENT:
        sys.exit(ABSENT)
    with tempfile.TemporaryDirectory() as home, clean_app(Path(home)) as app:
        app.install_packages()
        done = app.run(Path(__file__).resolve(), arguments.out.resolve(), checkout=True, screen=arguments.screen)
    print(done.stdout if done.returncode else f"Wrote {arguments.out}")
    return done.returncode


if __name__ == "__main__":
    if hasattr(sys.modules.get("slicer"), "app"):
        from support.slicer_driver import run_and_exit

        run_and_exit(lambda: take_all(Path(sys.argv[1])))
    else:
        sys.exit(main())
