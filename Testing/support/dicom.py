"""Small synthetic DICOM series, with each vendor's names and private tags."""

import copy
from pathlib import Path

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from support.volumes import grid

GRID = grid((4, 16, 16), (3.0, 1.0, 1.0), (15, 0, 0))
T2W = {"ScanningSequence": "SE", "RepetitionTime": 4000, "EchoTime": 100, "MRAcquisitionType": "2D"}
T1W = {"ScanningSequence": "SE", "RepetitionTime": 550, "EchoTime": 10, "MRAcquisitionType": "2D"}
GRADIENT = {"ScanningSequence": "GR", "RepetitionTime": 4, "EchoTime": 1.5, "FlipAngle": 12, "MRAcquisitionType": "3D"}
EPI = {"ScanningSequence": ["EP", "SE"], "RepetitionTime": 4500, "EchoTime": 70, "MRAcquisitionType": "2D"}
MANUFACTURERS = {"siemens": "SIEMENS", "ge": "GE MEDICAL SYSTEMS", "philips": "Philips Medical Systems"}


def new_uid(*parts):
    return uid.generate_uid(entropy_srcs=[repr(parts)])


def texture(level, on=GRID):
    """Values that differ in every voxel, so that any mix-up of slices or axes shows."""
    return level + np.arange(np.prod(on.shape)).reshape(on.shape) % 97


class Study:
    """Writes the series of one examination, each into a folder of its own."""

    def __init__(self, folder, patient="P1", date="20200110", vendor="siemens", **attributes):
        self.folder, self.vendor, self.count = Path(folder), vendor, 0
        self.key = (patient, date, str(folder))
        self.attributes = {
            "SpecificCharacterSet": "ISO_IR 192", "Modality": "MR", "Manufacturer": MANUFACTURERS[vendor],
            "PatientID": patient, "PatientName": "Sättiger^Waldemar", "PatientBirthDate": "19540317", "PatientSex": "M",
            "StudyDate": date, "StudyTime": "100000", "StudyID": "1", "AccessionNumber": "",
            "ReferringPhysicianName": "", "StudyInstanceUID": new_uid(self.key),
            "FrameOfReferenceUID": new_uid(self.key, "frame"), "ImageType": ["ORIGINAL", "PRIMARY", "M"],
        } | attributes  # fmt: skip

    def images(self, name, volumes=None, *, on=GRID, each=None, b_values=None, **attributes):
        """One data set for each slice. ``each`` gives the attributes that differ between the volumes."""
        self.count += 1
        volumes = [texture(100 * self.count, on)] if volumes is None else volumes
        datasets = []
        for number, volume in enumerate(volumes):
            for index, plane in enumerate(volume):
                image = Dataset()
                image.update(self.attributes | geometry(on, index))
                image.update(
                    {"SeriesDescription": name, "SeriesNumber": self.count, "InstanceNumber": len(datasets) + 1}
                )
                image.SeriesInstanceUID = new_uid(self.key, self.count)
                image.SOPClassUID, image.SOPInstanceUID = (
                    uid.MRImageStorage,
                    new_uid(self.key, self.count, number, index),
                )
                image.set_pixel_data(np.rint(plane).astype(np.uint16), "MONOCHROME2", 16, generate_instance_uid=False)
                image.update(attributes | (each[number] if each else {}))
                if b_values:
                    self._set_b_value(image, b_values[number])
                datasets.append(image)
        return datasets

    def series(self, name, volumes=None, **options):
        return self.save(self.images(name, volumes, **options))

    def save(self, datasets, syntax=uid.ExplicitVRLittleEndian):
        """File names run against the order of the slices, as they may in an export."""
        folder = self.folder / f"series{datasets[0].SeriesNumber}"
        folder.mkdir(parents=True, exist_ok=True)
        for dataset in datasets:
            dataset.file_meta = FileMetaDataset()
            dataset.file_meta.TransferSyntaxUID = syntax
            dataset.save_as(folder / f"{9999 - dataset.InstanceNumber}.dcm", enforce_file_format=True)
        return folder

    def _set_b_value(self, image, b):
        if self.vendor == "siemens":
            image.private_block(0x0019, "SIEMENS MR HEADER", create=True).add_new(0x0C, "IS", b)
        elif self.vendor == "ge":
            image.private_block(0x0043, "GEMS_PARM_01", create=True).add_new(0x39, "IS", [b + 10**9 * bool(b), 8, 0, 0])
        else:
            image.private_block(0x2001, "Philips Imaging DD 001", create=True).add_new(0x03, "FL", float(b))


def geometry(on, index):
    return {
        "ImagePositionPatient": on.to_patient((index, 0, 0)).round(5).tolist(),
        "ImageOrientationPatient": on.directions[:, [2, 1]].T.ravel().round(7).tolist(),
        "PixelSpacing": on.spacing[1:].round(6).tolist(),
        "SliceThickness": round(on.spacing[0], 6),
    }


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def enhanced(images, per_volume):
    """Classic images as one enhanced multi-frame object, slice by slice, with extra groups for each volume."""
    slices = len(images) // len(per_volume)
    order = sorted(range(len(images)), key=lambda n: (n % slices, -n))
    first, frames = images[0], []
    moved = ("Image", "Pixel", "Slice", "Repetition", "Echo", "Scanning", "Rescale")
    whole = item(**{e.keyword: e.value for e in first if not e.keyword.startswith(moved)}, ImageType=first.ImageType)
    whole.SOPClassUID = uid.EnhancedMRImageStorage
    whole.SharedFunctionalGroupsSequence = [
        item(
            PixelMeasuresSequence=[item(PixelSpacing=first.PixelSpacing, SliceThickness=first.SliceThickness)],
            PlaneOrientationSequence=[item(ImageOrientationPatient=first.ImageOrientationPatient)],
            MRTimingAndRelatedParametersSequence=[item(RepetitionTime=first.RepetitionTime)],
            MREchoSequence=[item(EffectiveEchoTime=float(first.EchoTime))],
        )
    ]
    for n in order:
        place = [item(ImagePositionPatient=images[n].ImagePositionPatient)]
        frames.append(item(PlanePositionSequence=place, **per_volume[n // slices]))
    whole.PerFrameFunctionalGroupsSequence = frames
    whole.set_pixel_data(np.stack([images[n].pixel_array for n in order]), "MONOCHROME2", 16)
    return whole


def structure_set(images, outlines, number=90):
    """An RTSTRUCT on these images, from each structure's name and its polygons in patient space."""
    first = images[0]
    shared = {e.keyword: e.value for e in first if e.keyword.startswith(("Patient", "Study", "Specific"))}
    structures = item(**shared, Modality="RTSTRUCT", SeriesNumber=number, InstanceNumber=1)
    structures.SOPClassUID, structures.SOPInstanceUID = uid.RTStructureSetStorage, new_uid(first.SOPInstanceUID, number)
    structures.SeriesInstanceUID = new_uid(structures.SOPInstanceUID)
    study = item(RTReferencedSeriesSequence=[item(SeriesInstanceUID=first.SeriesInstanceUID)])
    structures.ReferencedFrameOfReferenceSequence = [
        item(FrameOfReferenceUID=first.FrameOfReferenceUID, RTReferencedStudySequence=[study])
    ]
    structures.StructureSetROISequence = [item(ROINumber=n, ROIName=name) for n, name in enumerate(outlines, 1)]
    structures.ROIContourSequence = [
        item(
            ReferencedROINumber=n,
            ContourSequence=[
                item(ContourGeometricType="CLOSED_PLANAR", ContourData=np.round(polygon, 4).ravel().tolist())
                for polygon in polygons
            ],
        )
        for n, polygons in enumerate(outlines.values(), 1)
    ]
    return structures


def square(index, first, last, on=GRID):
    """The outline around rows and columns ``first`` to ``last`` of one slice."""
    low, high = first - 0.5, last + 0.5
    return on.to_patient([(index, low, low), (index, low, high), (index, high, high), (index, high, low)])


def segmentation(images, masks, kind="BINARY", number=80):
    """A DICOM SEG as highdicom writes it, from each segment's name and array."""
    import highdicom as hd
    from pydicom.sr.coding import Code

    tissue = Code("85756007", "SCT", "Tissue")
    described = [hd.seg.SegmentDescription(n, name, tissue, tissue, "MANUAL") for n, name in enumerate(masks, 1)]
    pixels = np.stack(list(masks.values()), axis=-1).astype(np.float32 if kind == "FRACTIONAL" else np.uint8)
    uids = new_uid(images[0].SOPInstanceUID, number), new_uid(number, images[0].SOPInstanceUID)
    return hd.seg.Segmentation(images, pixels, kind, described, uids[0], number, uids[1], 1, "none", "none", "1", "1")


def exported_again(datasets, *renewed):
    """Copies, with new values for the UIDs that are named."""
    copies = copy.deepcopy(datasets)
    for dataset in copies:
        dataset.update({keyword: new_uid(dataset[keyword].value, "again") for keyword in renewed})
    return copies
