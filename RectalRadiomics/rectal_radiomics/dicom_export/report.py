"""Measurements and a probability as a DICOM structured report, by the template TID 1500."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import highdicom as hd
import numpy as np
from pydicom.sr.coding import Code

from rectal_radiomics import __version__
from rectal_radiomics.dicom_export import identifiers
from rectal_radiomics.dicom_export.identifiers import SOFTWARE, UNITS, own_code, uid_of
from rectal_radiomics.measurements.measurement import Measurement
from rectal_radiomics.names import DISCLAIMER

_SERIES_NUMBER = 9900
_DEVICE = hd.sr.CodedConcept("121007", "DCM", "Device")


@dataclass(frozen=True)
class Probability:
    """What a model said of a patient.

    Attributes:
        model: The model's title.
        outcome: Completes "Probability of ...".
        value: From 0 to 1; None where it was withheld.
        interval: Its 95% limits, where they are known.
        remarks: What must be read with it.
    """

    model: str
    outcome: str
    value: float | None
    interval: tuple[float, float] | None
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Region:
    """A segment of an exported SEG, and the region's volume in mL."""

    seg: Any
    number: int
    volume_ml: float


def report(
    regions: Mapping[str, Region],
    measurements: Sequence[Measurement],
    probability: Probability | None,
    remarks: Sequence[str],
    evidence: Sequence[Any],
) -> hd.sr.Comprehensive3DSR:
    """One visit's report. ``evidence`` is the headers of the source images, and the SEG objects."""
    segs = [region.seg.SOPInstanceUID for region in regions.values()]
    content = (segs, measurements, probability, remarks)
    groups = [_region_group(name, region) for name, region in regions.items()]
    if "tumour" in regions:
        frame_uid = regions["tumour"].seg.FrameOfReferenceUID
        groups.append(_staging_group(measurements, frame_uid, uid_of("staging", content)))
    if probability:
        groups.append(_probability_group(probability, uid_of("prediction", content)))
    for remark in (*remarks, DISCLAIMER):
        _add_text(groups[0], identifiers.COMMENT, remark)
    device = hd.sr.DeviceObserverIdentifyingAttributes(uid=uid_of("device"), name=SOFTWARE, model_name=SOFTWARE)
    observer = hd.sr.ObservationContext(observer_device_context=hd.sr.ObserverContext(_DEVICE, device))
    document = hd.sr.Comprehensive3DSR(
        evidence=evidence,
        content=hd.sr.MeasurementReport(observer, identifiers.MRI, groups)[0],
        series_instance_uid=uid_of("series", content),
        series_number=_SERIES_NUMBER,
        sop_instance_uid=uid_of("report", content),
        instance_number=1,
        manufacturer=SOFTWARE,
        is_complete=True,
        series_description=f"{SOFTWARE} measurements",
    )
    identifiers.finish(document)
    return document


def _region_group(name: str, region: Region) -> Any:
    concept = identifiers.VOLUME
    if name == "mesorectum":
        concept = own_code("fat_volume", "Volume less rectum and tumour")
    described = region.seg.get_segment_description(region.number)
    series = hd.sr.SourceSeriesForSegmentation(region.seg.ReferencedSeriesSequence[0].SeriesInstanceUID)
    return hd.sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
        tracking_identifier=hd.sr.TrackingIdentifier(described.tracking_uid, described.tracking_id),
        referenced_segment=hd.sr.ReferencedSegment(
            region.seg.SOPClassUID, region.seg.SOPInstanceUID, region.number, source_series=series
        ),
        finding_type=identifiers.REGION_TYPES[name],
        algorithm_id=hd.sr.AlgorithmIdentification(SOFTWARE, __version__),
        measurements=[_number(concept, region.volume_ml, "mL")],
    )


def _staging_group(measurements: Sequence[Measurement], frame_uid: str, tracking_uid: str) -> Any:
    """A group of their own, since the measurements of a segment may not have coordinates."""
    group = hd.sr.MeasurementsAndQualitativeEvaluations(
        tracking_identifier=hd.sr.TrackingIdentifier(tracking_uid, "Tumour staging"),
        finding_type=identifiers.NEOPLASM,
        algorithm_id=hd.sr.AlgorithmIdentification(SOFTWARE, __version__),
        measurements=[_measured(each, frame_uid) for each in measurements if each.value is not None] or None,
    )
    for each in measurements:
        if each.value is None:
            _add_text(group, own_code(each.name, each.label), each.text)
    return group


def _measured(measurement: Measurement, frame_uid: str) -> Any:
    """With the line along which it was taken."""
    assert measurement.value is not None
    lines = None
    if len(measurement.line) > 1:
        lines = [hd.sr.CoordinatesForMeasurement3D("POLYLINE", np.array(measurement.line), frame_uid)]
    return _number(own_code(measurement.name, measurement.label), measurement.value, measurement.unit, lines)


def _probability_group(probability: Probability, tracking_uid: str) -> Any:
    numbers = []
    if probability.value is not None:
        numbers.append(_number(identifiers.PROBABILITY, 100 * probability.value, "%"))
    if probability.value is not None and probability.interval:
        lower, upper = probability.interval
        numbers.append(_number(own_code("lower_95", "Lower limit of the 95% interval"), 100 * lower, "%"))
        numbers.append(_number(own_code("upper_95", "Upper limit of the 95% interval"), 100 * upper, "%"))
    group = hd.sr.MeasurementsAndQualitativeEvaluations(
        tracking_identifier=hd.sr.TrackingIdentifier(tracking_uid, f"Probability of {probability.outcome}"),
        algorithm_id=hd.sr.AlgorithmIdentification(SOFTWARE, __version__),
        measurements=numbers or None,
    )
    _add_text(group, own_code("outcome", "Outcome"), probability.outcome)
    _add_text(group, own_code("model", "Model"), probability.model)
    for remark in probability.remarks:
        _add_text(group, identifiers.COMMENT, remark)
    return group


def _number(concept: Code, value: float, unit: str, lines: Any = None) -> Any:
    return hd.sr.Measurement(concept, float(f"{value:.4g}"), UNITS[unit], referenced_coordinates=lines)


def _add_text(group: Any, concept: Code, text: str) -> None:
    group[0].ContentSequence.append(hd.sr.TextContentItem(concept, text, "CONTAINS"))
