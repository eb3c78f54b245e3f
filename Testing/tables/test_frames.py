import numpy as np
import pandas as pd

from rectal_radiomics.cohort.feature_table import read_feature_table
from rectal_radiomics.tables.frames import read_frame
from rectal_radiomics.tables.sheet import read_sheet, write_sheet


def test_a_frame_keeps_every_digit_and_its_named_index():
    values = np.random.default_rng(0).normal(size=3) * [1e-300, 1, 1e300]
    frame = pd.DataFrame({"patient": ["007", "7", "=1"], "x": values, "n": [1, None, 3]}).set_index("patient")
    table = read_feature_table(frame)
    assert table.patients == ("007", "7", "=1")
    assert table.numbers(["x"])[:, 0].tolist() == values.tolist()
    assert [row["n"] for row in read_sheet(frame).rows] == ["1", "", "3"]


def test_a_written_table_comes_back_with_its_ids_as_text(tmp_path):
    rows = [{"patient": "7", "x": 0.1 + 0.2, "cT": "T3"}, {"patient": "8", "x": None, "cT": None}]
    write_sheet(tmp_path / "t.csv", ["patient", "x", "cT"], rows)
    frame = read_frame(tmp_path / "t.csv")
    assert frame.patient.tolist() == ["7", "8"]
    assert frame.x[0] == 0.1 + 0.2
    assert frame.loc[1, ["x", "cT"]].isna().all()
