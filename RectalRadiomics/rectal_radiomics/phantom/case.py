"""Who a synthetic patient is: hidden traits, and the clinical record and outcomes that follow from them.

The weights are made up. They give models something to find and describe no real population.
"""

import math
import re
from dataclasses import dataclass
from datetime import date, timedelta
from zlib import crc32

import numpy as np

ID_PATTERN = re.compile(r"SYN\d+-\d{3,}")


@dataclass(frozen=True)
class Case:
    seed: int
    number: int
    female: bool
    resistance: float
    """Standard normal. A resistant tumour is darker and patchier, restricts diffusion and responds poorly."""
    spread: float
    """Standard normal. A spreading tumour has pools of mucin, a nodular edge and strands in the fat around it."""
    t_stage: int
    length_mm: float
    residue: float
    """The tumour's size after treatment, as a share of each of its former dimensions; 0 leaves nothing to contour."""
    complete_response: bool
    record: dict[str, str]
    kind: str = "usual"
    """Or small, vanished (after treatment), or oblique (on slices far from any of the patient's planes)."""

    @property
    def id(self) -> str:
        return f"SYN{self.seed}-{self.number:03d}"

    def random(self, *purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no image depends on which others were asked for."""
        return np.random.default_rng([self.seed, self.number, crc32(" ".join(purpose).encode())])


def draw_case(seed: int, number: int, kind: str = "usual") -> Case:
    rng = np.random.default_rng([seed, number])
    female = rng.random() < 0.38
    age = float(np.clip(rng.normal(62, 10), 30, 88))
    resistance = rng.normal()
    spread = 0.6 * resistance + 0.8 * rng.normal()
    t_stage = 2 + int(np.digitize(0.3 * spread + 0.95 * rng.normal(), [-0.8, 0.85]))
    n_stage = int(np.digitize(0.3 * spread + 0.95 * rng.normal(), [-0.55, 0.55]))
    length = float(np.clip(45 + 4 * (t_stage - 3) + 2 * resistance + rng.normal(0, 7), 28, 62))
    if kind == "small":
        t_stage, length = 2, 0.3 * length
    log_cea = 1.4 + 0.15 * resistance + rng.normal(0, 0.9)

    burden = 0.9 * (t_stage - 3) + 0.5 * (n_stage - 1) + 0.5 * (log_cea - 1.4)
    response = -3.0 * resistance - burden + 0.02 * (age - 62) + rng.logistic()
    if kind == "vanished":
        response = max(response, 2.0)
    complete, good = response > 1.9, response > -0.2
    nodes = not complete and 2.0 * spread + 0.9 * (n_stage - 1) + rng.logistic() > 0.0
    perineural = not complete and 2.2 * spread + 1.1 * (t_stage - 3) + rng.logistic() > 0.4

    seen_response = response + rng.normal(0, 2.5)
    residue = float(np.clip(0.66 - 0.04 * seen_response, 0.4, 0.95))
    if complete and (rng.random() < 0.3 or kind == "vanished"):
        residue = 0.0
    if residue == 0:
        regression_grade, t_after = 1, 0
    else:
        regression_grade = 5 - int(np.digitize(seen_response, [-5, -1.5, 1.5, 6]))
        t_after = max(1, t_stage - int(np.digitize(seen_response, [-0.5, 4])))
    n_after = int(np.digitize(1.1 * nodes + 0.2 * n_stage + rng.normal(0, 0.8), [0.9, 2.0]))

    examined = int(rng.integers(12, 28))
    positive = 0
    if nodes:
        positive = min(examined, int(rng.geometric(0.3)))
    abdominoperineal = rng.random() < 0.2 + 0.08 * (t_stage - 2)
    risk = 0.9 * resistance + 0.4 * spread + 2.5 * positive / examined + 0.4 * nodes + 0.4 * abdominoperineal
    survival = 110 * (rng.exponential() / math.exp(risk)) ** (1 / 1.3)
    follow_up = rng.uniform(48, 96)

    record = {
        "age": f"{age:.0f}",
        "sex": "female" if female else "male",
        "cT": f"T{t_stage}",
        "cN": f"N{n_stage}",
        "mT": f"T{np.clip(t_stage + rng.choice([-1, 0, 1], p=[0.08, 0.87, 0.05]), 2, 4)}",
        "ymrT": f"T{t_after}",
        "ymrN": f"N{n_after}",
        "yN": f"N{np.digitize(positive, [1, 4])}",
        "mrTRG": str(regression_grade),
        "cea": f"{max(0.3, math.exp(log_cea)):.1f}",
        "positive_node_ratio": f"{positive / examined:.3f}",
        "surgery": "APR" if abdominoperineal else "LAR",
        "scan_date": (date(2014, 1, 1) + timedelta(days=int(rng.integers(1826)))).isoformat(),
        "pcr": str(int(complete)),
        "good_response": str(int(good)),
        "node_metastasis": str(int(nodes)),
        "perineural_invasion": str(int(perineural)),
        "survival_months": f"{max(1.0, min(survival, follow_up)):.1f}",
        "death": str(int(survival <= follow_up)),
    }
    return Case(seed, number, female, resistance, spread, t_stage, length, residue, complete, record, kind)
