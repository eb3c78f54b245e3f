"""Numbers as a journal prints them."""

import math

from rectal_radiomics.models.terms import NumberTerm
from rectal_radiomics.training.data.records import Variable
from rectal_radiomics.training.statistics.estimate import Estimate

NOT_DEFINED = "–"
_LARGEST_RATIO = 100
_PLURALS = ("years", "months", "days")


def decimal(value: float, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return NOT_DEFINED
    return f"{value:{'+' if signed and round(value, digits) else ''}z.{digits}f}".replace("-", "−")


def measurement(value: float | None, digits: int = 3) -> str:
    """To significant digits, for a quantity of any size."""
    if value is None or not math.isfinite(value):
        return NOT_DEFINED
    return (f"{value:,.0f}" if 999 < abs(value) < 1e6 else f"{value:z.{digits}g}").replace("-", "−")


def percent(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else NOT_DEFINED


def interval(estimate: Estimate, digits: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(estimate.low):
        return NOT_DEFINED
    return f"{decimal(estimate.low, digits, signed=signed)} to {decimal(estimate.high, digits, signed=signed)}"


def with_interval(estimate: Estimate, digits: int = 2, *, signed: bool = False) -> str:
    value = decimal(estimate.value, digits, signed=signed)
    return f"{value} ({interval(estimate, digits, signed=signed)})" if math.isfinite(estimate.low) else value


def in_sentence(estimate: Estimate, *, signed: bool = False) -> str:
    value = decimal(estimate.value, signed=signed)
    return f"{value} (95% CI {interval(estimate, signed=signed)})" if math.isfinite(estimate.low) else value


def share_with_interval(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return NOT_DEFINED
    return f"{estimate.value:.0%} ({100 * estimate.low:.0f} to {100 * estimate.high:.0f})"


def ratio_with_interval(estimate: Estimate) -> str:
    """Beyond 100 a ratio's digits are chance, so only its side is given."""

    def ratio(value: float) -> str:
        if value > _LARGEST_RATIO:
            return f">{_LARGEST_RATIO}"
        return f"<{1 / _LARGEST_RATIO}" if value < 1 / _LARGEST_RATIO else decimal(value, 1 if value >= 10 else 2)

    if math.isnan(estimate.value):
        return NOT_DEFINED
    if math.isnan(estimate.low):
        return ratio(estimate.value)
    return f"{ratio(estimate.value)} ({ratio(estimate.low)} to {ratio(estimate.high)})"


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return NOT_DEFINED
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_phrase(p: float | None) -> str:
    text = p_value(p)
    return "p not defined" if text == NOT_DEFINED else f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def step_of(quantity: NumberTerm | Variable, size: float = 1) -> str:
    """What a coefficient or ratio is for, such as "per 10 years"."""
    if quantity.transform != "none":
        return f"per {'unit' if size == 1 else f'{size:g}'} of ln({'1 + ' * (quantity.transform == 'log1p')}value)"
    if size == 1:
        return f"per {quantity.unit.removesuffix('s') if quantity.unit in _PLURALS else quantity.unit or 'unit'}"
    return f"per {size:g} {quantity.unit}".strip()
