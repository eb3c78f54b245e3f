"""From a step's name and keys in a recipe to its estimator."""

import importlib
import pkgutil
from pathlib import Path

from pydantic import TypeAdapter

from rectal_radiomics.training.steps.base import Regression, Resampler, Screen, Step, Transformer


def parse_step(given: object) -> Step:
    """A step from its keys, or an estimator as it is. One that a stored model could not honour is refused."""
    if isinstance(given, dict):
        known = known_steps()
        name = str(given.get("step", ""))
        if name not in known:
            raise ValueError(f"there is no step '{name}'; the steps are {', '.join(sorted(known))}")
        given = TypeAdapter(known[name]).validate_python(given)
    if not isinstance(given, Step):
        raise ValueError(f"'{given}' is no step; write one as {{step: lasso}}")
    if not isinstance(given, Screen | Transformer | Resampler | Regression):
        raise ValueError(
            f"a model cannot store the step '{given.step}', which is no Screen, Transformer, Resampler or Regression"
        )
    if isinstance(given, Transformer) and type(given).stored is Transformer.stored:
        raise ValueError(f"a model cannot store the step '{given.step}', which has no method 'stored'")
    return given


def known_steps() -> dict[str, type[Step]]:
    """Those of every file in this folder, and those that the running program has defined."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return Step.by_name
