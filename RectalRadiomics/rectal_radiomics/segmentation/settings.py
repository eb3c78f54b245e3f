"""The choices in completing outlines that were made on real tumours. The benchmark cross-validates them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """How much each source of evidence counts.

    Attributes:
        roundness: How far the area between outlines bulges: 0 for a straight line, and 1 for a cubic spline.
        tracking: The share of the motion measured between slices that the surface follows.
        least_trust: The weight of the signal where it does not tell the two sides of an outline apart.
    """

    roundness: float = 1.25
    tracking: float = 0.85
    least_trust: float = 0.4


DEFAULT = Settings()
