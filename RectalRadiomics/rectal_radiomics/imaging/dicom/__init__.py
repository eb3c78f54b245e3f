"""DICOM images and contours, read with pydicom."""
