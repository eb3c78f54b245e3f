"""What ``tune`` returns where it had no outcomes. Reading it loads no training library."""

from dataclasses import dataclass
from pathlib import Path

from rectal_radiomics.tables.declaration import Declaration, understood_lines
from rectal_radiomics.training.data.records import Exclusion
from rectal_radiomics.verbs.result import Result
from rectal_radiomics.wording import counted


@dataclass(frozen=True)
class Adapted(Result):
    """A model that was adapted to new scanners from their scans alone.

    Attributes:
        model_path: The adapted model's file.
        status: Its status.
        sites: How many patients each new site was adapted from.
        too_small: The new sites that had too few patients, and how many.
        exclusions: The patients whose scans were not used, by reason.
        declarations: How the table's columns were read.
    """

    model_path: Path
    status: str
    sites: dict[str, int]
    too_small: dict[str, int]
    exclusions: tuple[Exclusion, ...]
    declarations: tuple[Declaration, ...]

    @property
    def summary(self) -> str:
        lines = understood_lines(self.declarations)
        lines += [f"Adapted to {site} from {counted(count, 'patient')}." for site, count in self.sites.items()]
        lines += [
            f"Not adapted to {site}, which has only {counted(n, 'patient')}." for site, n in self.too_small.items()
        ]
        lines += [group.sentence for group in self.exclusions]
        lines.append(
            "This takes the patients there to be like the training patients. Once outcomes are known, validate it."
        )
        return "\n".join([*lines, f"Model ({self.status}): {self.model_path}"])
