"""Numbers as a journal prints them."""

import math

from rectal_radiomics.training.statistics.estimate import Estimate

NOT_DEFINED = "–"
_LARGEST_RATIO = 100
_PLURALS = ("years", "months", "days")


def decimal(value: float, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return NOT_DEFINED
    text = f"{value:z.{digits}f}".replace("-", "−")
    if signed and round(value, digits) > 0:
        return f"+{text}"
    return text


def measurement(value: float | None, digits: int = 3) -> str:
    """To significant digits, for a quantity of any size."""
    if value is None or not math.isfinite(value):
        return NOT_DEFINED
    text = f"{value:z.{digits}g}"
    if 10**digits - 1 < abs(value) < 1e6:
        text = f"{value:,.0f}"
    return text.replace("-", "−")


def whole_percent(share: float) -> str:
    if not math.isfinite(share):
        return NOT_DEFINED
    return f"{share:.0%}"


def count_and_share(count: int, total: int) -> str:
    if not total:
        return NOT_DEFINED
    return f"{count:,} ({count / total:.0%})"


def interval(estimate: Estimate, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(estimate.low):
        return NOT_DEFINED
    return f"{decimal(estimate.low, digits, signed=signed)} to {decimal(estimate.high, digits, signed=signed)}"


def with_interval(estimate: Estimate, digits: int = 2, *, signed: bool = False) -> str:
    value = decimal(estimate.value, digits, signed=signed)
    if not math.isfinite(estimate.low):
        return value
    return f"{value} ({interval(estimate, digits, signed=signed)})"


def in_sentence(estimate: Estimate, *, signed: bool = False) -> str:
    return with_interval(estimate, signed=signed).replace("(", "(95% CI ")


def share_with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return NOT_DEFINED
    return f"{estimate.value:.0%} ({100 * estimate.low:.0f} to {100 * estimate.high:.0f})"


def ratio_with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return NOT_DEFINED
    if math.isnan(estimate.low):
        return _ratio(estimate.value)
    return f"{_ratio(estimate.value)} ({_ratio(estimate.low)} to {_ratio(estimate.high)})"


def _ratio(value: float) -> str:
    """Beyond 100 a ratio's digits are chance, so only its side is given."""
    if value > _LARGEST_RATIO:
        return f">{_LARGEST_RATIO}"
    if value < 1 / _LARGEST_RATIO:
        return f"<{1 / _LARGEST_RATIO}"
    if value >= 10:
        return decimal(value, 1)
    return decimal(value)


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return NOT_DEFINED
    if p < 0.001:
        return "<0.001"
    if p < 0.1:
        return f"{p:.3f}"
    return f"{p:.2f}"


def p_phrase(p: float | None) -> str:
    if p is None or math.isnan(p):
        return "p not defined"
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p_value(p)}"


def step_of(unit: str, transform: str, size: float = 1) -> str:
    """What a coefficient or ratio is for, such as "per 10 years"."""
    if transform != "none":
        logarithm = {"log": "ln(value)", "log1p": "ln(1 + value)"}[transform]
        return f"{step_of('', 'none', size)} of {logarithm}"
    if size != 1:
        return f"per {size:g} {unit}".strip()
    if unit in _PLURALS:
        return f"per {unit.removesuffix('s')}"
    return f"per {unit or 'unit'}"


def with_unit(name: str, unit: str) -> str:
    if not unit:
        return name
    return f"{name} ({unit})"


def validation_name(folds: object) -> str:
    """What the headline figures are called, given the study's folds or None."""
    if folds is None:
        return "validation"
    return "cross-validated"


def mean_and_sd(mean: float, deviation: float) -> str:
    """Both to the digits that the deviation calls for."""
    if not 0.001 <= deviation < 1000:
        return f"{measurement(mean)} ± {measurement(deviation)}"
    digits = max(0, 1 - math.floor(math.log10(deviation))) or int(deviation < 100)
    return f"{decimal(mean, digits)} ± {decimal(deviation, digits)}"
