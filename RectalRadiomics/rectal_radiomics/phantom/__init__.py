"""Synthetic patients."""

SEQUENCES = ("t2w", "t1w", "adc", "dwi", "dce")
VISITS = ("pre", "post")
SCANNERS = ("A", "B", "C", "D")
TUMOURS = ("usual", "small", "vanished", "oblique")
