"""What reading a study needs to know of its recipe, which belongs to the layer above."""

from typing import Protocol

from rectal_radiomics.names import Moment


class SplitPlan(Protocol):
    @property
    def split(self) -> str: ...

    @property
    def training_share(self) -> float: ...


class CombinationPlan(Protocol):
    @property
    def subgroup_stage(self) -> str | None: ...


class Plan(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def moment(self) -> Moment | None: ...

    @property
    def uses_retests(self) -> bool: ...

    @property
    def combination(self) -> CombinationPlan: ...
