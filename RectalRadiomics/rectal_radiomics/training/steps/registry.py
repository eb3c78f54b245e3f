"""From a step's name and keys in a recipe to its estimator."""

import importlib
import pkgutil
from pathlib import Path

from pydantic import TypeAdapter

from rectal_radiomics.training.steps.base import Regression, Resampler, Screen, Step, Transformer

_KINDS: tuple[type[Step], ...] = (Screen, Transformer, Resampler, Regression)


def parse_step(given: object) -> Step:
    """A step from its keys, or an estimator as it is. One that a stored model could not honour is refused."""
    if isinstance(given, dict):
        known = known_steps()
        name = str(given.get("step", ""))
        if name not in known:
            raise ValueError(f"there is no step '{name}'; the steps are {', '.join(sorted(known))}")
        if "__dataclass_fields__" not in vars(known[name]):
            raise ValueError(f"the class of the step '{name}' must be a dataclass")
        given = TypeAdapter(known[name]).validate_python(given)
    if not isinstance(given, Step):
        raise ValueError(f"'{given}' is no step; write one as {{step: lasso}}")
    fault = _fault(type(given))
    if fault:
        raise ValueError(f"a model cannot store the step '{given.step}', which {fault}")
    return given


def _fault(step: type[Step]) -> str | None:
    if not any(issubclass(step, kind) and step.apply is kind.apply for kind in _KINDS):
        return "does not act as a Screen, Transformer, Resampler or Regression"
    if issubclass(step, Transformer) and step.stored is Transformer.stored:
        return "has no method 'stored'"
    if issubclass(step, Regression) and step.decision_function is not Regression.decision_function:
        return "scores otherwise than by coef_ and intercept_"
    return None


def known_steps() -> dict[str, type[Step]]:
    """Those of every file in this folder, and those that the running program has defined."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return Step.by_name
