"""Small MRML nodes for tests, made with Slicer's own calls and not the module's."""

import json

import numpy as np
import slicer
import vtk
from slicer.util import vtkMatrixFromArray
from vtk.util.numpy_support import numpy_to_vtk

SHAPE = (10, 40, 48)
_TILT = np.radians(20)
IJK_TO_RAS = np.array(
    [
        [-0.5, 0, 0, 11.25],
        [0, -0.5 * np.cos(_TILT), -4 * np.sin(_TILT), 20.5],
        [0, -0.5 * np.sin(_TILT), 4 * np.cos(_TILT), -7.0],
        [0, 0, 0, 1],
    ]
)
"""Oblique, with voxels of 1 cubic millimetre."""


def noise(seed=0):
    return np.random.default_rng(seed).integers(100, 900, SHAPE).astype(np.int16)


def box(k=(3, 7), j=(10, 30), i=(12, 37)):
    """2 mL unless told otherwise."""
    mask = np.zeros(SHAPE, np.uint8)
    mask[slice(*k), slice(*j), slice(*i)] = 1
    return mask


def _fill(image, array):
    image.SetDimensions(array.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(array.ravel(), deep=True))
    return image


def set_voxels(node, array):
    node.SetIJKToRASMatrix(vtkMatrixFromArray(IJK_TO_RAS))
    node.SetAndObserveImageData(_fill(vtk.vtkImageData(), array))
    return node


def add_volume(scene, name="t2", array=None, *, file=None, patient=None, date=""):
    node = set_voxels(scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", name), noise() if array is None else array)
    if file:
        node.AddDefaultStorageNode(str(file))
    if patient:
        tree = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(scene)
        subject = tree.CreateSubjectItem(tree.GetSceneItemID(), "Doe^Jane")
        study = tree.CreateStudyItem(subject, "MRI")
        tree.SetItemAttribute(subject, "DICOM.PatientID", patient)
        tree.SetItemAttribute(study, "DICOM.StudyDate", date)
        tree.CreateItem(study, node)
    return node


def add_sequence(scene, name, arrays, *, index=None, **attributes):
    """Returns the proxy, which shows the last frame. Attributes are MultiVolumeImporter's."""
    sequence = scene.AddNewNodeByClass("vtkMRMLSequenceNode", name)
    for value, array in zip(index or range(len(arrays)), arrays, strict=True):
        sequence.SetDataNodeAtValue(set_voxels(slicer.vtkMRMLScalarVolumeNode(), array), str(value))
    for key, value in attributes.items():
        sequence.SetAttribute(f"MultiVolume.{key}", value)
    browser = scene.AddNewNodeByClass("vtkMRMLSequenceBrowserNode")
    with slicer.util.NodeModify(browser):
        browser.SetAndObserveMasterSequenceNodeID(sequence.GetID())
        return browser.AddProxyNode(add_volume(scene, name, arrays[-1]), sequence, False)


def paint(node, name, mask):
    segmentation = node.GetSegmentation()
    if not segmentation.GetSegment(name):
        segmentation.AddEmptySegment(name, name)
    labelmap = _fill(slicer.vtkOrientedImageData(), mask)
    labelmap.SetImageToWorldMatrix(vtkMatrixFromArray(IJK_TO_RAS))
    slicer.vtkSlicerSegmentationsModuleLogic.SetBinaryLabelmapToSegment(labelmap, node, name)


def add_segmentation(scene, **masks):
    """A mask of None makes an empty segment."""
    node = scene.AddNewNodeByClass("vtkMRMLSegmentationNode", "contours")
    for name in masks:
        node.GetSegmentation().AddEmptySegment(name, name)
    for name, mask in masks.items():
        if mask is not None:
            paint(node, name, mask)
    return node


def put_under(transform, *nodes):
    """``transform`` is a 4 x 4 matrix or a VTK transform."""
    parent = nodes[0].GetScene().AddNewNodeByClass("vtkMRMLTransformNode")
    if isinstance(transform, np.ndarray):
        parent.SetMatrixTransformToParent(vtkMatrixFromArray(transform))
    else:
        parent.SetAndObserveTransformToParent(transform)
    for node in nodes:
        node.SetAndObserveTransformNodeID(parent.GetID())
    return parent


def shift(*millimetres):
    matrix = np.eye(4)
    matrix[:3, 3] = millimetres
    return matrix


def write_model(path, *columns, status="ready"):
    """logit = -1 + 0.002 x the sum of the columns + 0.1 x length, so that a test can work it out by hand."""
    features = [{"column": column, "weight": 0.002, "centre": 0, "scale": 1} for column in columns]
    signature = {"kind": "signature", "name": "score", "label": "Score", "coefficient": 1, "intercept": 0}
    length = {"kind": "number", "name": "length", "label": "Length", "unit": "cm", "coefficient": 0.1, "range": [1, 9]}
    model = {"format": "rectal-radiomics-model", "name": "test", "title": "Test", "outcome": "it", "status": status}
    model |= {"origin": {"summary": "Made up."}, "intercept": -1}
    model["terms"] = [signature | {"range": [0, 4], "features": features}, length]
    sets = [{"sequences": ["t2w", "adc", "sub2"], "featureClass": {"firstorder": ["Mean"]}}]
    model["extraction"] = {"regions": ["tumour", "mesorectum"], "sets": sets}
    path.write_text(json.dumps(model))
    return path
