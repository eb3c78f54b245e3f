"""Marks as a hurried reader would make them, from a known mask."""

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from rectal_radiomics.segmentation.completion import complete_regions
from rectal_radiomics.segmentation.marks import Marks
from rectal_radiomics.segmentation.settings import DEFAULT


def marks_on(image, *, seeds=None, excluded=None, **drawn):
    """``Marks`` from arrays."""
    if seeds is not None:
        seeds = image.with_array(seeds)
    return Marks(volumes_on(image, drawn), volumes_on(image, excluded or {}), seeds)


def volumes_on(image, masks):
    return {name: image.with_array(mask) for name, mask in masks.items()}


def completion(image, *, others=None, settings=DEFAULT, **arrays):
    marks = marks_on(image, **arrays)
    return complete_regions(image, marks, list(marks.included), others or {}, settings)


def complete(image, **arguments):
    """The array of each region that has marks."""
    return {name: mask.array for name, mask in completion(image, **arguments).regions.items()}


def dice(first, second):
    return 2 * np.count_nonzero(first & second) / (np.count_nonzero(first) + np.count_nonzero(second))


def slices_at(mask, shares=(0, 0.5, 1)):
    """The slices at these shares of the way through a mask."""
    present = np.flatnonzero(mask.any(axis=(1, 2)))
    return sorted({int(present[int(share * (len(present) - 1) + 0.5)]) for share in shares})


def outlines(mask, shares=(0, 0.5, 1)):
    marks = np.zeros_like(mask)
    marks[slices_at(mask, shares)] = mask[slices_at(mask, shares)]
    return marks


def shaky(marks, pixel_mm, rng, error_mm=1.0):
    """Move each slice's edge in and out by a smooth error with this standard deviation."""
    moved = marks.copy()
    for k in np.flatnonzero(marks.any(axis=(1, 2))):
        inside, outside = ndimage.distance_transform_edt(marks[k]), ndimage.distance_transform_edt(~marks[k])
        depth = np.where(marks[k], inside - 0.5, 0.5 - outside) * pixel_mm
        error = ndimage.gaussian_filter(rng.standard_normal(depth.shape), 5 / pixel_mm, mode="wrap")
        plane = depth + error_mm * error / error.std() > 0
        moved[k] = plane if plane.any() else marks[k]
    return moved


def solid(marks):
    return np.array([ndimage.binary_fill_holes(plane) for plane in marks])


def lines(marks):
    """Only the outermost pixels of each slice's area."""
    return np.array([plane & ~ndimage.binary_erosion(plane) for plane in marks])


def strokes(mask, pixel_mm, shares=(0.25, 0.5, 0.75), brush_mm=3.0):
    """A brush stroke along the thick part of the mask, on a few slices."""
    marks = np.zeros_like(mask)
    for k in slices_at(mask, shares):
        depth = ndimage.distance_transform_edt(mask[k])
        path = skeletonize(depth > 0.6 * depth.max())
        marks[k] = ndimage.distance_transform_edt(~path) * pixel_mm <= brush_mm / 2
    return marks


def clicks(points, shape, radius=2):
    """A dot at each (slice, row, column)."""
    marks = np.zeros(shape, bool)
    rows, columns = np.indices(shape[1:])
    for k, row, column in points:
        marks[k] |= np.hypot(rows - row, columns - column) <= radius
    return marks


def lumen_clicks(bowel, pixel_mm, rng, error_mm=2.0):
    """Clicks near the middle of the bowel on its first, middle and last slice."""
    points = [
        (k, *np.argwhere(bowel[k]).mean(axis=0) + rng.normal(0, error_mm / pixel_mm, 2)) for k in slices_at(bowel)
    ]
    return clicks(points, bowel.shape)
