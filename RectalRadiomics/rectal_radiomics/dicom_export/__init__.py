"""From contours, measurements and a probability to DICOM objects that a hospital's archive accepts."""
