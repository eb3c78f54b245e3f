import copy
import math
import pickle
from dataclasses import dataclass
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from rectal_radiomics import Finding, InputError
from rectal_radiomics.cli.protocol import Done, Refused, decode, encode
from rectal_radiomics.verbs.result import Result


@dataclass(frozen=True)
class Measured(Result):
    path: Path
    volume: float

    @property
    def summary(self):
        return f"Wrote {self.path}"


@given(st.text(), st.text(min_size=1))
def test_a_result_crosses_as_the_same_typed_data(cause, patient):
    finding = Finding("misaligned", "error", cause, "look.", patient, "pre", Path("直肠 01/t2w.nrrd"))
    line = encode(Done.of(Measured(Path("a.csv"), math.nan, findings=(finding,))))
    assert line.count(b"\n") == 1
    done = decode(line)
    assert (done.summary, done.findings, done.failed) == ("Wrote a.csv", (finding,), (patient,))
    assert done.result(Measured).path == Path("a.csv")
    assert math.isnan(done.result(Measured).volume)


def test_an_error_keeps_its_parts_between_processes():
    error = InputError("The file is cut short", "copy it again.", kind="damaged", file="a.nii")
    for twin in (decode(encode(Refused.of(error))).error(), pickle.loads(pickle.dumps(error)), copy.copy(error)):
        assert (str(twin), twin.kind, twin.file) == ("The file is cut short; copy it again.", "damaged", Path("a.nii"))


def test_what_a_library_prints_is_no_event():
    assert decode(b"WARNING: In itkNiftiImageIO.cxx\n") is None


def test_problems_name_each_failed_patient_once():
    findings = (
        Finding("missing", "error", "cT is missing.", patient="A"),
        Finding("small", "note", "The tumour is small.", patient="B"),
        Finding("missing", "error", "cN is missing.", patient="A"),
    )
    assert Measured(Path(), 0, findings=findings).problems == ("Patient A: cT is missing. cN is missing.",)
