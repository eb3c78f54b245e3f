"""Complete a few marks into regions, or carry an earlier scan's contours over."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.errors import InputError
from rectal_radiomics.files import StrPath
from rectal_radiomics.imaging.contrast import enhancement, in_time_order
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.reading import read_frames, read_volume
from rectal_radiomics.imaging.regions import region_named
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.segmentation.completion import complete_regions
from rectal_radiomics.segmentation.marks import Marks, read_marks, write_regions
from rectal_radiomics.verbs.result import Result

_SUFFIXES = (".nrrd", ".nii", ".nii.gz", ".mha")


@dataclass(frozen=True)
class Segmented(Result):
    path: Path
    volumes_ml: dict[str, float]
    """Of each region that was completed or carried."""
    carried: bool

    @property
    def summary(self) -> str:
        listed = ", ".join(f"{region} {ml:.1f} mL" for region, ml in self.volumes_ml.items())
        if self.carried:
            return f"Carried over: {listed}. This is a draft: correct every slice."
        return f"Completed: {listed}. Check every slice."


def segment(
    image: StrPath,
    marks: StrPath,
    out: StrPath,
    *,
    regions: str | Sequence[str] | None = None,
    adc: StrPath | None = None,
    dce: StrPath | None = None,
    from_image: StrPath | None = None,
) -> Segmented:
    """Write ``out`` on ``image``'s grid, with each of ``regions`` completed; by default, all that have marks.

    ``adc`` and ``dce`` help to find the tumour. With ``from_image``, the marks are finished contours on that earlier
    scan, and are carried to ``image`` by registration.
    """
    out = Path(out)
    _require_output(out, [image, marks, adc, dce, from_image])
    if from_image and (adc or dce):
        raise InputError("Carrying contours from an earlier image uses no ADC or DCE; leave them out.")
    scan = read_volume(image)
    drawn_on = read_volume(from_image) if from_image else scan
    found = read_marks(Path(marks), drawn_on, str(from_image or image))
    wanted = _wanted(regions, found, marks)
    if out.suffix != ".nrrd" and set(found.segments) - set(found.names.values()) and not (from_image and regions):
        raise InputError(
            f"{out} would be a label map and lose the other segments of {marks}; end its name in .seg.nrrd."
        )

    if from_image:
        from rectal_radiomics.segmentation.carrying import carry_contours

        chosen = {found.names[r]: found.drawn[r] for r in wanted} if regions else found.segments
        segments = carry_contours(drawn_on, chosen, scan)
    else:
        others = _other_images(adc, dce) if "tumour" in wanted else {}
        completed = complete_regions(scan, found.drawn, found.excluded, wanted, others)
        segments = found.segments | {found.names[region]: mask for region, mask in completed.items()}
    write_regions(segments, found, out)

    volumes = {region: volume_ml(segments[found.names[region]]) for region in wanted}
    return Segmented(out, volumes, carried=bool(from_image))


def _require_output(out: Path, inputs: list[StrPath | None]) -> None:
    if not out.name.endswith(_SUFFIXES):
        raise InputError(f"{out} does not name a segmentation; end it in .seg.nrrd, .nrrd, .nii.gz, .nii or .mha.")
    if out.exists() and any(path and Path(path).exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the inputs, and would be lost; give the result another name.")


def _wanted(regions: str | Sequence[str] | None, marks: Marks, path: StrPath) -> list[str]:
    drawn = list(marks.drawn)
    asked = []
    for name in regions.split(",") if isinstance(regions, str) else regions or ():
        region = region_named(name)
        if region is None:
            raise InputError(f"'{name}' is not a region; choose from tumour, rectum and mesorectum.")
        if region not in drawn:
            raise InputError(f"{path} has no marks for the {region}; draw some, or leave that region out.")
        asked.append(region)
    return [region for region in drawn if region in asked or not asked]


def _other_images(adc: StrPath | None, dce: StrPath | None) -> dict[str, Volume]:
    images = {str(adc): read_volume(adc)} if adc else {}
    if dce:
        phases = in_time_order(read_frames(dce)).volumes
        images[str(dce)] = enhancement(phases) if len(phases) > 1 else phases[0]
    return images
