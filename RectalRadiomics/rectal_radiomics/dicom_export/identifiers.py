"""The UIDs, codes and equipment that the exported objects state."""

import uuid
from typing import Any

from pydicom import Dataset
from pydicom.sr.coding import Code

from rectal_radiomics import __version__

SOFTWARE = "RectalRadiomics"
_OWN_SCHEME = "99RECTALRAD"

RECTUM = Code("34402009", "SCT", "Rectum")
NEOPLASM = Code("108369006", "SCT", "Neoplasm")
ABNORMAL_STRUCTURE = Code("49755003", "SCT", "Morphologically Abnormal Structure")
ANATOMICAL_STRUCTURE = Code("91723000", "SCT", "Anatomical Structure")
VOLUME = Code("118565006", "SCT", "Volume")
PROBABILITY = Code("122157", "DCM", "Probability")
COMMENT = Code("121106", "DCM", "Comment")
MRI = Code("25056-3", "LN", "MRI unspecified body region")
UNITS = {
    "mm": Code("mm", "UCUM", "millimeter"),
    "mL": Code("mL", "UCUM", "milliliter"),
    "%": Code("%", "UCUM", "Percent"),
    "o'clock": Code("{oclock}", "UCUM", "o'clock"),
}


def own_code(value: str, meaning: str) -> Code:
    """For a concept that DICOM's own lists lack."""
    return Code(value.upper()[:16], _OWN_SCHEME, meaning)


REGION_TYPES = {"tumour": NEOPLASM, "mesorectum": own_code("mesorectum", "Mesorectum"), "rectum": RECTUM}


def uid_of(*content: object) -> str:
    """The same content gets the same UID, so that an archive that is sent it twice holds it once."""
    return f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, repr((SOFTWARE, *content))).int}"


def finish(dataset: Any) -> None:
    """State the software and its coding scheme, and a character set that holds any name."""
    scheme = Dataset()
    scheme.CodingSchemeDesignator = _OWN_SCHEME
    scheme.CodingSchemeName = f"Concepts of {SOFTWARE}"
    dataset.CodingSchemeIdentificationSequence = [scheme]
    dataset.ManufacturerModelName = SOFTWARE
    dataset.SoftwareVersions = __version__
    dataset.SpecificCharacterSet = "ISO_IR 192"
