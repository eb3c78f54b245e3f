"""A visit's regions: their segments, marks, preview, approval and findings."""
