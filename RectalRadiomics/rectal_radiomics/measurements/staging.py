"""All the measurements of one visit."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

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

    @contextmanager
    def needed_for(*names: Name) -> Iterator[None]:
        try:
            yield
        except NotMeasurableError as reason:
            for name in names:
                found.setdefault(name, Measurement(name, None, reason=str(reason)))

    with needed_for(*LABELS):
        if "tumour" not in regions or not regions["tumour"].array.any():
            raise NotMeasurableError("no tumour is contoured.")
        if len(regions) == 1:
            raise NotMeasurableError("only the tumour is contoured.")
        slices = slices_of(regions)
        outlines = outlines_of(slices.tumour)
        with needed_for("fascia_distance"):
            found["fascia_distance"] = fascia_distance(slices, outlines)

        wall = find_wall(slices)
        with needed_for("depth_beyond_wall"):
            found["depth_beyond_wall"] = depth_beyond_wall(slices, wall, outlines)

        centre = centre_line(slices, wall)
        found["length_along_rectum"] = length_along_rectum(slices, centre)
        arc = widest_arc(slices, wall, centre)
        found["circumference"] = circumference(arc, centre)
        found["clock_position"] = clock_position(arc, centre)
    return tuple(found[name] for name in LABELS)
