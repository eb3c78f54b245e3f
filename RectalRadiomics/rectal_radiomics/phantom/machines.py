"""The synthetic scanners, and which of them a patient is sent to. They imitate no real make or model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from rectal_radiomics.imaging.acquisition import Acquisition
from rectal_radiomics.phantom import tissues
from rectal_radiomics.phantom.case import Case
from rectal_radiomics.phantom.tissues import Tissue

_REFERRAL = 0.5
"""How closely a tumour's resistance follows the order of the scanners, as where a centre takes the harder cases."""


@dataclass(frozen=True)
class Machine:
    """A scanner with its site's settings. Each factor is relative to scanner A.

    Attributes:
        name: Its model name.
        field_tesla: For the header alone.
        pixel: The factor on pixel size. The field of view stays.
        thickness: The factor on slice thickness. The stack's length stays.
        noise: The factor on noise, relative to the signal.
        blur_mm: The SD of a further blur within slices.
        shading: The power to which the coils' shading is raised.
        gain: The factor on stored values.
        echo: The factor on the echo time of T2w and DWI. A longer one darkens tumour and muscle against fat.
        adc: The factor on measured diffusion.
    """

    name: str
    field_tesla: float
    pixel: float = 1
    thickness: float = 1
    noise: float = 1
    blur_mm: float = 0
    shading: float = 1
    gain: float = 1
    echo: float = 1
    adc: float = 1

    @property
    def header(self) -> Acquisition:
        return Acquisition("Synthetic", self.name, self.field_tesla)

    def sees(self, tissue: Tissue) -> Tissue:
        """The tissue as it would have to be for scanner A to show it as this one does."""
        t2 = tissue.t2 * (tissue.t2 / tissues.FAT.t2) ** (self.echo - 1)
        return replace(tissue, t2=t2, adc=tissue.adc * self.adc)


MACHINES = {
    "A": Machine("A", 3),
    "B": Machine(
        "B", 1.5, pixel=1.25, thickness=1.1, noise=1.5, blur_mm=0.5, shading=0.6, gain=0.6, echo=0.8, adc=1.08
    ),
    "C": Machine("C", 3, pixel=0.8, thickness=0.85, noise=1.3, blur_mm=0.3, shading=2, gain=2.5, echo=1.25, adc=0.93),
    "D": Machine("D", 1.5, pixel=1.1, noise=0.7, blur_mm=0.7, shading=1.5, gain=1.4, echo=1.1, adc=1.04),
}


def machine_for(case: Case, names: Sequence[str]) -> Machine:
    """Each gets an equal share of patients, and the later ones get fewer who respond."""
    chance = case.random("referral").normal()
    rank = NormalDist().cdf(_REFERRAL * case.resistance + (1 - _REFERRAL**2) ** 0.5 * chance)
    return MACHINES[names[min(int(rank * len(names)), len(names) - 1)]]
