"""Whether a visit's files are of one person and one examination, by what DICOM recorded of them."""

from collections.abc import Iterator

from rectal_radiomics.cohort.gate.contents import Contour, columns_behind, first_volume
from rectal_radiomics.cohort.gate.kinds import doubt
from rectal_radiomics.findings import Finding
from rectal_radiomics.imaging.scan import DRAWN_ON, Scan
from rectal_radiomics.imaging.source import UNKNOWN, Source

_OTHER_PATIENT = "check the path in the table."


def reference_column(scan: Scan) -> str:
    """The image that the visit's other files are compared with: the T2w, if there is one."""
    return next((column for column in (*DRAWN_ON, *scan.image_columns) if column in scan.image_columns), "")


def source_of(scan: Scan, column: str) -> Source:
    volume = None
    if column:
        volume = first_volume(scan, column)
    if volume is None:
        return UNKNOWN
    return volume.source


def differ(first: str, second: str) -> bool:
    """Whether two recorded values contradict each other. An unknown one contradicts nothing."""
    return bool(first and second) and first.strip().casefold() != second.strip().casefold()


def judge_image_identity(scan: Scan, name: str) -> Iterator[Finding]:
    reference = reference_column(scan)
    expected = source_of(scan, reference)
    for column in columns_behind(scan, name):
        source, file = source_of(scan, column), scan.files.images.get(column)
        if differ(source.patient_id, expected.patient_id):
            cause = f"The {column} image has another patient ID than the {reference} image"
            yield doubt("other-patient", cause, _OTHER_PATIENT, sequence=name, file=file)
        elif _is_other_examination(source, expected):
            cause = f"The {column} image is from another examination than the {reference} image"
            remedy = "give each examination a row of its own."
            yield doubt("other-exam", cause, remedy, sequence=name, file=file)


def _is_other_examination(source: Source, expected: Source) -> bool:
    """Some anonymisers give every series new UIDs, so the dates decide where there are any."""
    if source.study_date and expected.study_date:
        return source.study_date != expected.study_date
    return differ(source.study_uid, expected.study_uid) and differ(source.frame_uid, expected.frame_uid)


def judge_contour_identity(scan: Scan, contour: Contour) -> Iterator[Finding]:
    source = contour.mask.source
    if not contour.drawn_on or not (source.patient_id or source.frame_uid):
        return
    expected = source_of(scan, columns_behind(scan, contour.drawn_on)[0])
    if differ(source.patient_id, expected.patient_id):
        cause = f"The {contour.title} was drawn for another patient ID than that of the {contour.drawn_on} image"
        yield doubt("other-patient", cause, _OTHER_PATIENT, place=contour.centre, **contour.about)
    elif differ(source.frame_uid, expected.frame_uid) and not _names_a_given_image(scan, source):
        cause = f"The {contour.title} was drawn in another frame of reference than any image of this visit"
        remedy = "give the series that it was drawn on, from the same examination."
        yield doubt("other-exam", cause, remedy, place=contour.centre, **contour.about)


def _names_a_given_image(scan: Scan, contour: Source) -> bool:
    for column in scan.image_columns:
        image = source_of(scan, column)
        if image.frame_uid == contour.frame_uid or set(image.series_uids) & set(contour.series_uids):
            return True
    return False
