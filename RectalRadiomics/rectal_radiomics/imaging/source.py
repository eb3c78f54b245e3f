"""What a file's header says of where an image or contour comes from: the evidence that it is judged by."""

from dataclasses import dataclass, field

from rectal_radiomics.imaging.acquisition import Acquisition


@dataclass(frozen=True)
class Source:
    """Known for DICOM and for the files that ``import`` writes. Whatever is unknown is empty.

    Attributes:
        patient_id: DICOM's patient ID. It may hold a name, so compare it and never write it out.
        study_uid: The study.
        study_date: As YYYY-MM-DD.
        frame_uid: The frame of reference, within which positions can be compared.
        series_uids: An image's own series, one for each phase if need be; for a contour, those it was drawn on.
        modality: MR, CT, PT, SEG, RTSTRUCT and so on.
        sequence: What the header shows the image to be, in any plane: t2w, t1w, adc or dwi.
        unlike: Why the header shows it to be none of those, such as "fat-suppressed T2w" or "a subtraction".
        acquisition: The scanner and its settings.
        gain: Philips scales each series for display. Equal signals have equal values divided by this.
        rival_affine: Where a NIfTI file's qform and sform disagree, the one that was not used: the 16 numbers of
            a ``Grid.affine``.
    """

    patient_id: str = field(default="", repr=False)
    study_uid: str = ""
    study_date: str = ""
    frame_uid: str = ""
    series_uids: tuple[str, ...] = ()
    modality: str = ""
    sequence: str = ""
    unlike: str = ""
    acquisition: Acquisition = field(default_factory=Acquisition)
    gain: float | None = None
    rival_affine: tuple[float, ...] = ()


UNKNOWN = Source()
