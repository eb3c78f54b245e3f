"""Synthetic patients."""

SEQUENCES = ("t2w", "t1w", "adc", "dwi", "dce")
VISITS = ("pre", "post")
