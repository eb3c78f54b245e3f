"""Whether a study's verdicts can be believed, on simulated cohorts whose truth is known.

python Testing/Benchmarks/validation.py {sites,verdicts,settle,instability} [COHORTS]
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import expit

sys.path.insert(0, str(Path(__file__).parents[1]))

from rectal_radiomics import train
from rectal_radiomics.models.prediction import predict_row
from rectal_radiomics.models.store import load_model
from rectal_radiomics.training.statistics.instability import instability
from support.site_tables import site_cohort

PATIENTS = 240
GAINS = ("adds_to_clinical", "adds_to_volume", "adds_to_t2w")


def study(frame: pd.DataFrame, **options):
    """What train found, and the result behind its report. What no figure here needs is left out, for speed."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("rectal_radiomics.verbs.study_files.write_report") as report,
        patch("rectal_radiomics.training.study.validate_sites", lambda sites, *_: sites),
        patch("rectal_radiomics.training.evaluation.comparators._variants", return_value=()),
        patch("rectal_radiomics.training.evaluation.comparators._acquisition", return_value=()),
    ):
        trained = train(frame, Path(folder), outcome="pcr", **options)
        return trained, report.call_args.args[0], load_model(trained.model_path)


def sites(cohorts: int) -> Iterator[list]:
    yield ["Sites", "No signal: ready", "AUC within sites", "AUC across sites", "Signal: AUC", "Without site effects"]
    for count in (2, 3, 8, 30):
        rates, each = np.linspace(0.15, 0.6, count), PATIENTS // count
        noise = [study(site_cohort(seed, each, rates, effect=0, shift=1.5, features=20))[0] for seed in range(cohorts)]
        across = [trained.metrics["models"][0]["auc_across_sites"] for trained in noise]
        areas = {}
        for shift in (1.5, 0):
            frames = [
                site_cohort(seed, each, rates, effect=0.7, shift=shift, features=20) for seed in range(cohorts // 4)
            ]
            areas[shift] = np.mean([study(frame)[0].metrics["auc"] for frame in frames])
        ready = sum(trained.status == "ready" for trained in noise)
        means = (np.mean([trained.metrics["auc"] for trained in noise]), np.mean(across), areas[1.5], areas[0])
        yield [count, f"{ready} of {cohorts}", *(f"{mean:.3f}" for mean in means)]


def verdicts(cohorts: int) -> Iterator[list]:
    yield ["Recipe", "Clinical marker", "Predicts", "Adds to clinical data", "Adds to volume", "Adds to T2w"]
    for recipe, marker_is, effect in (("standard", "noise", 0), ("response", "noise", 0), ("standard", "real", 1)):
        yes = dict.fromkeys(("predicts", *GAINS), 0)
        for seed in range(cohorts):
            frame = _noise_with_marker(seed, effect)
            for verdict in study(frame, clinical="marker", recipe=recipe, split="none", seed=seed)[0].verdicts:
                if verdict.question in yes:
                    yes[verdict.question] += verdict.answer == "Yes"
        yield [f"`{recipe}`", marker_is, *(f"{count} of {cohorts}" for count in yes.values())]


def _noise_with_marker(seed: int, effect: float, patients: int = 150) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    marker = random.normal(size=patients)
    columns = {
        "patient": [f"P{number}" for number in range(patients)],
        "pcr": (random.random(patients) < expit(effect * marker - 1)).astype(int),
        "marker": marker,
        "pre_tumour_volume_ml": random.lognormal(3, 0.5, patients),
    }
    for sequence in ("t2w", "adc"):
        columns |= {f"pre_tumour_{sequence}_original_glcm_F{n}": random.normal(size=patients) for n in range(50)}
    return pd.DataFrame(columns)


def settle(cohorts: int) -> Iterator[list]:
    """Unproven models of a weak but real signal, trained again on as many patients as their report asks for."""
    yield ["Unproven at 80 patients", "Median patients asked for", "Ready with that many"]
    asked, ready = [], 0
    for seed in range(cohorts):
        more = study(site_cohort(seed, 80, [0.35], effect=0.3, shift=0, features=20))[0].verdicts[0].more_patients
        if more:
            asked.append(more)
            larger = site_cohort(1000 + seed, 80 + more, [0.35], effect=0.3, shift=0, features=20)
            ready += study(larger)[0].status == "ready"
    yield [f"{len(asked)} of {cohorts}", f"{np.median(asked):.0f} more", f"{ready} of {len(asked)}"]


def stability(cohorts: int) -> Iterator[list]:
    """The report's mean change, beside how far new patients' probabilities lie from their median over the cohorts."""
    yield ["Recipe", "Reported, in points", "True"]
    fresh = site_cohort(999, 100, [0.35], effect=0.8, shift=0).drop(columns="centre").to_dict("records")
    for recipe in ("standard", "nodes"):
        reported, given = [], []
        for seed in range(cohorts):
            frame = site_cohort(seed, 200, [0.35], effect=0.8, shift=0).drop(columns="centre")
            _, result, model = study(frame, recipe=recipe, split="none")
            final = result.final.apparent
            found = instability(final.probability, result.refitted, result.settings.folds, final.cutoff)
            reported.append(found.mean_change.mean())
            given.append([predict_row(model, row, synthetic=False, despite_doubts=True).probability for row in fresh])
        true = np.abs(np.array(given) - np.median(given, axis=0)).mean()
        yield [f"`{recipe}`", f"{100 * np.mean(reported):.1f}", f"{100 * true:.1f}"]


def main(name: str, cohorts: str = "40") -> None:
    benchmark = {"sites": sites, "verdicts": verdicts, "settle": settle, "instability": stability}[name]
    for number, row in enumerate(benchmark(int(cohorts))):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
