"""Volumes, masks, grids, DICOM, ADC and DCE."""
