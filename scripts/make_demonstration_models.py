"""Remake the shipped demonstration models from synthetic patients, through phantom, extract and train.

    python scripts/make_demonstration_models.py WORK_FOLDER [NAME ...]

The folder keeps the images (about 1.5 GB), the features and the reports, so a second run only trains.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import rectal_radiomics
from rectal_radiomics.models.store import load_model, save_model

# One image a patient is cheap, so the model that a first run shows gets enough of them for steady clinical weights.
COHORTS: dict[str, dict[str, Any]] = {
    "t2w-cohort": {"patients": 200, "sequences": ("t2w",), "visits": ("pre",)},
    "cohort": {"patients": 80, "sequences": ("t2w", "t1w", "adc", "dce")},
}
SEED = 2024  # not the demo's or the first-run patient's, who must be new to these models
SHIPPED = Path(rectal_radiomics.__file__).with_name("models") / "shipped"


@dataclass(frozen=True)
class Demonstration:
    name: str
    title: str
    protocol: str
    outcome: str
    clinical: str
    options: dict[str, Any] = field(default_factory=dict)
    cohort: str = "cohort"


DEMONSTRATIONS = (
    Demonstration("demo-pcr", "pCR from T2w before treatment", "robust", "pcr", "cT,cN,cea", cohort="t2w-cohort"),
    Demonstration(
        "demo-cox",
        "Survival at 1, 3 and 5 years from T2w",
        "robust",
        "death",
        "positive_node_ratio,age",
        {"time": "survival_months", "recipe": "cox", "moment": "after-surgery"},
        cohort="t2w-cohort",
    ),
    Demonstration("demo-nodes", "Node metastasis after therapy", "nodes", "node_metastasis", "ymrT,ymrN"),
    Demonstration(
        "demo-survival",
        "Five-year survival",
        "survival",
        "death",
        "positive_node_ratio,surgery,yN",
        {"time": "survival_months"},
    ),
    Demonstration("demo-response", "pCR from filtered T2w", "response", "pcr", "age,cT,cN"),
    Demonstration("demo-perineural", "Perineural invasion", "perineural", "perineural_invasion", "mT"),
    Demonstration("demo-delta-pcr", "pCR from change on T2w", "delta", "pcr", "mrTRG"),
    Demonstration("demo-delta-good-response", "Good response from change on T2w", "delta", "good_response", "mrTRG"),
    Demonstration("demo-delta-nodes", "Node metastasis from change on T2w", "delta", "node_metastasis", "mrTRG"),
)


def main(work: str, *names: str) -> None:
    folder = Path(work)
    for demo in DEMONSTRATIONS:
        if names and demo.name not in names:
            continue
        cohort = folder / demo.cohort / "cohort.csv"
        if not cohort.exists():
            rectal_radiomics.phantom(out=cohort.parent, seed=SEED, **COHORTS[demo.cohort])
        features = rectal_radiomics.extract(cohort, folder / f"{demo.protocol}.csv", protocol=demo.protocol)
        if features.problems:
            sys.exit("\n".join(features.problems))
        trained = rectal_radiomics.train(
            features.path,
            folder / demo.name,
            outcome=demo.outcome,
            clinical=demo.clinical,
            name=demo.name,
            **demo.options,
        )
        model = load_model(trained.model_path).model_copy(update={"title": f"{demo.title} (demonstration)"})
        save_model(model, SHIPPED / f"{demo.name}.json")
        print(
            f"{demo.name}: {len(model.feature_columns)} features, cross-validated AUC {model.origin.auc:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
