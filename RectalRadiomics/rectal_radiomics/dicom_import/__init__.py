"""From a folder of DICOM files to patients, visits and sequence roles."""
