"""Nodes to files: geometry, transforms, sequences, segments and synthetic origin."""

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
import vtk

from rectal_radiomics import InputError
from rectal_radiomics.cohort.table import read_cohort
from rectal_radiomics.imaging.contour_states import STATE_TAG, recorded_state
from rectal_radiomics.imaging.measures import volume_ml
from rectal_radiomics.imaging.volume import Volume
from rectal_radiomics.imaging.writing import write_volume
from RectalRadiomicsLib.scene.contours.regions import drawnRegions, readySegment, readySegmentation, regionVolumes
from RectalRadiomicsLib.scene.images.export import exportPatient
from RectalRadiomicsLib.scene.nodes.frames import framesOf
from RectalRadiomicsLib.scene.nodes.origin import isSynthetic
from RectalRadiomicsLib.scene.nodes.segments import setMask
from RectalRadiomicsLib.scene.nodes.volumes import fromNode
from RectalRadiomicsLib.scene.prediction.needs import obstacles
from support.scene_nodes import (
    IJK_TO_RAS,
    add_segmentation,
    add_sequence,
    add_volume,
    box,
    noise,
    put_under,
    set_voxels,
    shift,
)


@pytest.fixture
def exported(state, tmp_path):
    return lambda visit="pre": read_cohort(exportPatient(state, tmp_path)).patients[0].scans()[visit]


def centre(mask):
    """In RAS."""
    return mask.grid.to_patient(np.argwhere(mask.array).mean(axis=0)) * [-1, -1, 1]


CENTRE = (IJK_TO_RAS @ [24, 19.5, 4.5, 1])[:3]


def test_the_file_is_the_one_that_slicer_itself_writes(scene, logic, tmp_path):
    image = add_volume(scene, file=tmp_path / "own.nrrd")
    assert image.GetStorageNode().WriteData(image)
    logic.setVisit(t2w=image, segmentation=add_segmentation(scene, Tumor=box()))
    exportPatient(logic.state, tmp_path)
    ours, slicers = (sitk.ReadImage(tmp_path / name) for name in ("pre-t2w.nrrd", "own.nrrd"))
    assert np.array_equal(sitk.GetArrayFromImage(ours), noise())
    for geometry in (sitk.Image.GetOrigin, sitk.Image.GetSpacing, sitk.Image.GetDirection):
        assert geometry(ours) == pytest.approx(geometry(slicers))


def test_nested_rigid_transforms_move_the_grid_and_leave_the_voxels(scene, logic, exported):
    image, contours = add_volume(scene), add_segmentation(scene, Tumour=box())
    quarter_turn = np.array([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    put_under(shift(5, 6, 7), put_under(quarter_turn, image, contours))
    logic.setVisit(t2w=image, segmentation=contours)
    scan = exported()
    assert np.array_equal(scan.image("t2w").array, noise())
    assert np.array_equal(scan.mask("tumour", "t2w").array, box())
    assert centre(scan.region("tumour")) == pytest.approx([5 - CENTRE[1], 6 + CENTRE[0], 7 + CENTRE[2]])


def test_a_transform_on_one_image_moves_it_against_the_contour(scene, logic, exported):
    adc = add_volume(scene, "adc")
    put_under(shift(-1.5, 0, 0), adc)  # Three columns.
    logic.setVisit(t2w=add_volume(scene), adc=adc, segmentation=add_segmentation(scene, Tumour=box()))
    assert np.array_equal(exported().mask("tumour", "adc").array, box(i=(9, 34)))


def warp(change):
    corners = np.array([[x, y, z] for x in (-60, 60) for y in (-60, 60) for z in (-60, 60)], float)
    spline = vtk.vtkThinPlateSplineTransform()
    spline.SetBasisToR()
    for points, put in ((corners, spline.SetSourceLandmarks), (change(corners), spline.SetTargetLandmarks)):
        landmarks = vtk.vtkPoints()
        for point in points:
            landmarks.InsertNextPoint(point)
        put(landmarks)
    return spline


SHEAR = np.array([[1.2, 0.3, 0, 4], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


@pytest.mark.parametrize("as_spline", [False, True])
def test_a_shear_or_a_warp_is_resampled(scene, logic, exported, as_spline):
    image, contours = add_volume(scene, array=box().astype(np.int16) * 1000), add_segmentation(scene, Tumour=box())
    put_under(warp(lambda points: points @ SHEAR[:3, :3].T + SHEAR[:3, 3]) if as_spline else SHEAR, image, contours)
    logic.setVisit(t2w=image, segmentation=contours)
    scan = exported()
    mask = scan.mask("tumour", "t2w")
    assert volume_ml(mask) == pytest.approx(2 * 1.2, rel=0.03)
    assert centre(mask) == pytest.approx((SHEAR @ [*CENTRE, 1])[:3], abs=0.2)
    assert scan.image("t2w").array[mask.array].mean() > 950


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_a_warp_crops_nothing_of_an_oblique_image(scene, logic, exported, degrees):
    mask = box((1, 9), (1, 12), (1, 12))  # In a corner.
    image, contours = add_volume(scene, array=noise()), add_segmentation(scene, Tumour=mask)
    turn = vtk.vtkTransform()
    turn.RotateX(degrees)
    put_under(warp(lambda points: points + np.array([1.0, 0, 0])), put_under(turn, image, contours))
    logic.setVisit(t2w=image, segmentation=contours)
    scan = exported()
    carried = scan.mask("tumour", "t2w")
    assert volume_ml(carried) == pytest.approx(mask.sum() / 1000, rel=0.06)
    assert scan.image("t2w").array[carried.array].min() >= 100


def test_overlapping_segments_keep_their_own_voxels(scene, logic, exported):
    fascia, rectum = box((2, 8), (5, 35), (5, 45)), box((2, 8), (15, 25), (20, 40))
    contours = add_segmentation(scene, Mesorectum=fascia, Rectum=rectum, GTV=box(), Node=box((0, 1)))
    logic.setVisit(t2w=add_volume(scene), segmentation=contours)
    compartment = (fascia & ~rectum & ~box()).astype(bool)
    assert np.array_equal(exported().mask("tumour", "t2w").array, box())
    assert np.array_equal(exported().mask("mesorectum", "t2w").array, compartment)
    assert regionVolumes(logic.state.pre) == pytest.approx(
        {"tumour": 2, "rectum": 1.2, "mesorectum": compartment.sum() / 1000}
    )


def test_segments_that_share_a_layer_are_told_apart(scene, logic, exported):
    contours = add_segmentation(scene, Rectum=box((0, 2)), Tumour=box())
    assert contours.GetSegmentation().GetNumberOfLayers() == 1
    logic.setVisit(t2w=add_volume(scene), segmentation=contours)
    assert np.array_equal(exported().mask("tumour", "t2w").array, box())


@pytest.mark.parametrize("emptied", [False, True])
def test_saving_with_an_empty_tumour_leaves_the_other_contours_as_they_are(scene, logic, tmp_path, emptied):
    logic.setVisit(t2w=add_volume(scene))
    visit = logic.state.pre
    node, mask = readySegmentation(visit), Volume(box().astype(bool), fromNode(visit.drawnOn).grid)
    setMask(node, readySegment(visit, "rectum"), mask)
    if emptied:
        setMask(node, readySegment(visit, "tumour"), mask.with_array(np.zeros_like(mask.array)))
    node.AddDefaultStorageNode(str(tmp_path / "saved.seg.nrrd"))
    assert node.GetStorageNode().WriteData(node)
    assert drawnRegions(visit)["rectum"].array.shape == (4, 20, 25)
    assert regionVolumes(visit) == pytest.approx({"rectum": 2})


def test_a_draft_stays_one_in_a_file_that_slicer_saves(scene, logic, tmp_path):
    image, node, path = add_volume(scene), add_segmentation(scene, Tumour=box()), tmp_path / "saved.seg.nrrd"
    node.GetSegmentation().GetSegment("Tumour").SetTag(STATE_TAG, "draft")
    node.AddDefaultStorageNode(str(path))
    logic.setVisit(t2w=image, segmentation=node)
    assert "are a draft" in obstacles(logic.state, None)[0]
    assert (node.GetStorageNode().WriteData(node), recorded_state(path)) == (1, "draft")
    logic.approve()
    assert (node.GetStorageNode().WriteData(node), recorded_state(path)) == (1, "approved")


def test_two_names_for_the_tumour_need_a_choice(scene, logic):
    image, contours = add_volume(scene), add_segmentation(scene, Tumor=box(), GTV=box((3, 4)))
    logic.setVisit(t2w=image, segmentation=contours)
    assert "could each be the tumour" in obstacles(logic.state, None)[0]
    logic.setVisit(t2w=image, segmentation=contours, segments={"tumour": "GTV"})
    assert regionVolumes(logic.state.pre) == pytest.approx({"tumour": 0.5})


def test_empty_segments_are_not_drawn_unless_the_response_is_declared(scene, logic, exported):
    logic.setVisit(t2w=add_volume(scene), segmentation=add_segmentation(scene, Tumour=box(), Mesorectum=None))
    assert not exported().has_region("mesorectum")
    later = {"t2w": add_volume(scene), "segmentation": add_segmentation(scene, Tumour=None, Mesorectum=box())}
    logic.setVisit("post", **later)
    with pytest.raises(KeyError):
        exported("post")
    logic.setVisit("post", **later, completeResponse=True)
    assert volume_ml(exported("post").region("tumour")) == 0
    logic.setVisit("post", t2w=later["t2w"], segmentation=add_segmentation(scene, Tumour=box()), completeResponse=True)
    assert "erase it, or untick" in obstacles(logic.state, None)[0]


def test_a_proxy_stands_for_its_whole_sequence(scene, logic, exported):
    phases = [noise(), noise() + 70, noise() + 200]
    labels = {"FrameIdentifyingDICOMTagName": "AcquisitionTime", "FrameIdentifyingDICOMTagUnits": "ms"}
    proxy = add_sequence(scene, "dce", phases, FrameLabels="0,31500.0,90000", **labels)
    put_under(shift(-1.5, 0, 0), proxy)
    logic.setVisit(t2w=add_volume(scene), dce=proxy, segmentation=add_segmentation(scene, Tumour=box()))
    scan = exported()
    assert np.array_equal(scan.image("dce1").array, phases[0])
    assert np.all(scan.image("sub2", [90]).array == 200)
    assert np.array_equal(scan.mask("tumour", "dce3").array, box(i=(9, 34)))


def test_a_proxy_is_refused_where_one_volume_is_meant(scene, logic):
    logic.setVisit(t2w=add_sequence(scene, "dyn", [noise(), noise(1)]))
    assert "a sequence of 2 frames" in obstacles(logic.state, None)[0]


def test_adc_is_computed_from_a_sequence_s_b_values(scene, logic, exported):
    signals = [np.full_like(noise(), value) for value in (1000, 368)]
    proxy = add_sequence(scene, "dwi", signals, FrameLabels="0,1000001000", FrameIdentifyingDICOMTagName="GE.B-value")
    logic.setVisit(t2w=add_volume(scene), dwi=proxy, segmentation=add_segmentation(scene, Tumour=box()))
    assert exported().image("adc").array.mean() == pytest.approx(1000, rel=1e-3)


@pytest.mark.parametrize(
    ("index", "name", "unit", "times"),
    [
        ((0, 1, 2), None, None, ()),
        ((0, 20, 75.5), None, None, (0, 20, 75.5)),
        (None, "TriggerTime", "ms", (0, 8, 16)),
        (None, "TemporalPositionIdentifier", "count", ()),
        (None, "EchoTime", "ms", ()),
        (None, "Time", "ms", ()),
    ],
)
def test_only_real_times_are_taken_as_times(scene, index, name, unit, times):
    labels = {
        "FrameLabels": "0,8000,16000",
        "FrameIdentifyingDICOMTagName": name,
        "FrameIdentifyingDICOMTagUnits": unit,
    }
    assert framesOf(add_sequence(scene, "dce", [noise()] * 3, index=index, **(labels if name else {}))).times == times


def test_a_colour_picture_is_refused(scene):
    node = add_volume(scene)
    node.GetImageData().AllocateScalars(vtk.VTK_UNSIGNED_CHAR, 3)
    with pytest.raises(InputError, match="colour"):
        framesOf(node)


def test_synthetic_origin_belongs_to_the_voxels(scene, logic, exported, tmp_path):
    path = tmp_path / "phantom.nrrd"
    write_volume(Volume(noise(), fromNode(add_volume(scene)).grid, synthetic=True), path)
    node = scene.AddNewNodeByClass("vtkMRMLScalarVolumeNode")
    node.AddDefaultStorageNode(str(path))
    assert node.GetStorageNode().ReadData(node)
    logic.setVisit(t2w=node, segmentation=add_segmentation(scene, Tumour=box()))
    assert exported().synthetic

    clone = scene.AddNode(slicer.vtkMRMLScalarVolumeNode())
    clone.Copy(node)
    assert not isSynthetic(set_voxels(clone, noise(1)))
    set_voxels(node, noise(1))
    assert not exported().synthetic
    assert not isSynthetic(add_volume(scene, array=noise(1), file=path))
