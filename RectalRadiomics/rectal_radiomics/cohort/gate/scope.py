"""What a run is about to measure, which decides what can change its numbers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.names import VISITS, feature_column

if TYPE_CHECKING:
    from rectal_radiomics.features.protocol import Extraction


@dataclass(frozen=True)
class Block:
    """One region on one sequence."""

    region: str
    sequence: str


@dataclass(frozen=True)
class Scope:
    """The features that are wanted. Contours are always judged, since their sizes are always written.

    Attributes:
        extraction: The protocol's extraction; None where only the contours are measured.
        only: The feature columns that a model names; None for all of the protocol's.
        cohort: The IDs of all the patients in the table.
        unused_too: Whether to judge the images that no feature needs as well. Their faults are warnings.
        withholds: Whether a patient can go without the features of a sequence on which the organs have moved.
    """

    extraction: Extraction | None = None
    only: tuple[str, ...] | None = None
    cohort: frozenset[str] = frozenset()
    unused_too: bool = False
    withholds: bool = False

    @property
    def phase_times(self) -> tuple[float, ...]:
        if self.extraction is None:
            return ()
        return self.extraction.phase_times

    @property
    def visits(self) -> tuple[str, ...]:
        """Those that the run cannot do without, where a patient has them."""
        if self.extraction is None:
            return ("pre",)
        if self.only is None:
            return self.extraction.visits
        return tuple(visit for visit in VISITS if self._named(visit)) or ("pre",)

    def blocks(self, visit: str, scan: Scan) -> list[Block]:
        """What this visit has of all that is wanted."""
        if self.extraction is None:
            return []
        from rectal_radiomics.features.extraction import blocks  # Judging contours alone need not load the engine.

        found = [Block(*name.split("_")[1:]) for name in blocks(self.extraction, {visit: scan})]
        if self.only is None:
            return found
        named = self._named(visit)
        return [block for block in found if block in named]

    def _named(self, visit: str) -> set[Block]:
        columns = filter(None, map(feature_column, self.only or ()))
        return {Block(column.region, column.sequence) for column in columns if visit in column.visits}
