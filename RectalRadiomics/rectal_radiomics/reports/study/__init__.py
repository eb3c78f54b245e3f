"""The report of a run of train, tune or validate."""

from rectal_radiomics.reports.study.page import write_report
from rectal_radiomics.reports.study.verdicts import verdict

__all__ = ["verdict", "write_report"]
