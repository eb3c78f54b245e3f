"""The tables on which the statistics are compared with R.

Each has an outcome y, numbers a, b and c, and a three-level stage; two also have a time and an event.
"""

from functools import cache
from pathlib import Path

import pandas as pd

REFERENCES = Path(__file__).resolve().parents[1] / "references"
RADMLBENCH = ("Arita2018", "Granata2024", "ISPY1", "Li2020", "Petrillo2023", "Song2020")
CASES = ("synthetic", "lung1", *RADMLBENCH)


@cache
def reference_case(name, shared_data):
    if name == "synthetic":
        return pd.read_csv(REFERENCES / "statistics_synthetic.csv")
    return _lung1(shared_data / "lung1") if name == "lung1" else _radmlbench(shared_data / "radmlbench", name)


def lung1_patients(folder, columns=None):
    """Features joined to the clinical table; of a repeated patient, the first row."""
    features = pd.read_excel(folder / "extracted_features_full.xlsx", usecols=columns)
    ids = features["Patient"].str.extract(r"(LUNG1-\d+)")[0].rename("PatientID")
    clinical = pd.read_csv(next(folder.glob("*.csv")))
    return pd.concat([ids, features], axis=1).drop_duplicates("PatientID").merge(clinical, on="PatientID")


def lung1_survival(folder):
    """Years and deaths, and then the shape and first-order features."""
    table = lung1_patients(folder, lambda name: name.startswith(("Patient", "original_shape", "original_firstorder")))
    outcome = pd.DataFrame({"years": table["Survival.time"] / 365, "died": table["deadstatus.event"]})
    # On 1 mm voxels the total energy is the energy, and a LASSO may share their weight in any way.
    return outcome.join(table.filter(like="original_").drop(columns="original_firstorder_TotalEnergy")).dropna()


def _lung1(folder):
    numbers = {"a": "original_shape_MajorAxisLength", "b": "original_shape_Maximum3DDiameter", "c": "age"}
    table = lung1_patients(folder, ["Patient", numbers["a"], numbers["b"]]).dropna(subset=["age", "Overall.Stage"])
    case = pd.DataFrame({name: table[column] for name, column in numbers.items()})
    case["stage"] = table["Overall.Stage"].map({"I": 0, "II": 0, "IIIa": 1, "IIIb": 2})
    case["time"], case["event"] = table["Survival.time"], table["deadstatus.event"]
    case["y"] = ((case.time <= 365) & (case.event == 1)).astype(int)
    return case


def _radmlbench(folder, name):
    table = pd.read_csv(folder / f"{name}.csv.gz")
    features = table.drop(columns=["ID", "Target"])
    features = features.loc[:, features.nunique() > len(features) // 2]
    a, b, c, graded = (features.iloc[:, fifth * features.shape[1] // 5] for fifth in range(1, 5))
    return pd.DataFrame({"y": table.Target, "a": a, "b": b, "c": c, "stage": pd.qcut(graded, 3, labels=False)})
