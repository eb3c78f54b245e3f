"""How each tissue looks on each sequence. The values are plausible, not measured."""

import math
from collections.abc import Callable
from dataclasses import dataclass

B_VALUES = (0.0, 800.0)
DCE_TIMES = (0.0, 15.0, 60.0, 120.0)
"""Seconds from the first phase, which ends as contrast arrives."""


@dataclass(frozen=True)
class Tissue:
    t2: float
    t1: float
    water: float
    """The share of signal that fat suppression leaves."""
    adc: float
    """In 1e-6 mm2/s."""
    enhancement: float = 0.0
    """The plateau after contrast, as a multiple of the signal before it."""
    uptake_seconds: float = 90.0


Contrast = Callable[[Tissue], list[float]]
"""A tissue's signal in each frame of a sequence."""

FAT = Tissue(760, 900, 0.12, 650, 0.3)
MARROW = Tissue(600, 640, 0.2, 550, 0.4)
MUSCLE = Tissue(105, 290, 0.95, 1450, 0.35)
FIBROUS = Tissue(90, 240, 0.85, 1350, 0.6, 150)
CORTEX = Tissue(25, 60, 0.5, 600)
GAS = Tissue(5, 5, 1, 0)
URINE = Tissue(880, 150, 1, 2900)
VESSEL = Tissue(70, 230, 1, 1800, 2.6, 12)
MUSCULARIS = Tissue(150, 290, 1, 1500, 0.7, 80)
SUBMUCOSA = Tissue(500, 320, 1, 1750, 1.1, 60)
MUCOSA = Tissue(250, 300, 1, 1400, 1.4, 40)
STOOL = Tissue(170, 260, 0.7, 1500)
GLAND = Tissue(640, 300, 1, 1750, 0.8, 70)
MUCIN = Tissue(760, 230, 1, 2100, 0.3)


def t2_weighted(tissue: Tissue) -> list[float]:
    return [tissue.t2]


def t1_weighted(tissue: Tissue) -> list[float]:
    return [tissue.t1]


def diffusion_weighted(tissue: Tissue) -> list[float]:
    return [1.5 * tissue.t2 * tissue.water * math.exp(-b * tissue.adc * 1e-6) for b in B_VALUES]


def contrast_enhanced(tissue: Tissue) -> list[float]:
    before = tissue.t1 * tissue.water
    return [
        before * (1 + tissue.enhancement * (1 - math.exp(-time / tissue.uptake_seconds)) * math.exp(-time / 900))
        for time in DCE_TIMES
    ]
