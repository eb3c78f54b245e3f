"""Reading the next patient's files while this one is contoured."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from rectal_radiomics.cohort.table import Patient
from RectalRadiomicsLib.scene.cohort.loading import VisitData, readPatient
from RectalRadiomicsLib.scene.cohort.worklist import filesStamp


class ReadAhead:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "RectalRadiomics")
        self._key: object = None
        self._reading: Future[dict[str, VisitData]] | None = None

    def begin(self, patient: Patient) -> None:
        if _keyOf(patient) != self._key:
            self._key = _keyOf(patient)
            self._reading = self._thread.submit(readPatient, patient)

    @property
    def busy(self) -> bool:
        return self._reading is not None and not self._reading.done()

    def giveTime(self) -> None:
        """Slicer's idle event loop keeps Python's lock, so the thread runs only while this one sleeps."""
        if self.busy:
            time.sleep(0.005)

    def take(self, patient: Patient) -> dict[str, VisitData]:
        """What was read ahead, if the files are still the same; otherwise they are read now."""
        reading, key = self._reading, self._key
        if reading is None or key != _keyOf(patient):
            return readPatient(patient)
        self._reading = self._key = None
        return reading.result()


def _keyOf(patient: Patient) -> object:
    return patient.visits, patient.states, [filesStamp(files) for files in patient.visits.values()]
