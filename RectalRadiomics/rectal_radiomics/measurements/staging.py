"""All the measurements of one visit."""

from collections.abc import Iterator, Mapping

from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.measurements.centre_line import centre_line
from rectal_radiomics.measurements.extent import circumference, clock_position, length_along_rectum, widest_arc
from rectal_radiomics.measurements.fascia import fascia_distance
from rectal_radiomics.measurements.measurement import LABELS, Measurement, Name, NotMeasurableError
from rectal_radiomics.measurements.slices import outlines_of, slices_of
from rectal_radiomics.measurements.wall import depth_beyond_wall, find_wall


def measure_contours(regions: Mapping[str, Volume]) -> tuple[Measurement, ...]:
    """Each of the five measurements, with its value or the reason that the contours cannot give it.

    Args:
        regions: The masks ``tumour``, ``mesorectum`` and ``rectum``, as far as they were drawn.
    """
    found: dict[Name, Measurement] = {}
    reason = ""
    try:
        for measurement in _one_by_one(regions):
            found[measurement.name] = measurement
    except NotMeasurableError as error:
        reason = str(error)
    return tuple(found.get(name) or Measurement(name, None, reason=reason) for name in LABELS)


def _one_by_one(regions: Mapping[str, Volume]) -> Iterator[Measurement]:
    """Until something is missing that all the rest need."""
    if "tumour" not in regions or not regions["tumour"].array.any():
        raise NotMeasurableError("no tumour is contoured.")
    if len(regions) == 1:
        raise NotMeasurableError("only the tumour is contoured.")
    slices = slices_of(regions)
    outlines = outlines_of(slices.tumour)
    try:
        yield fascia_distance(slices, outlines)
    except NotMeasurableError as error:
        yield Measurement("fascia_distance", None, reason=str(error))

    wall = find_wall(slices)
    try:
        yield depth_beyond_wall(slices, wall, outlines)
    except NotMeasurableError as error:
        yield Measurement("depth_beyond_wall", None, reason=str(error))

    centre = centre_line(slices, wall)
    yield length_along_rectum(slices, centre)
    arc = widest_arc(slices, wall, centre)
    yield circumference(arc, centre)
    yield clock_position(arc, centre)
