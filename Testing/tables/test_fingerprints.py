"""Patients are recognised one by one, and strangers are not."""

import numpy as np
import pytest

from rectal_radiomics.tables.fingerprints import fingerprint, recognised


def features(seed, patients, count, correlation=0.8):
    random = np.random.default_rng(seed)
    x = correlation**0.5 * random.normal(size=(patients, 1)) + (1 - correlation) ** 0.5 * random.normal(
        size=(patients, count)
    )
    return {f"f{column}": np.exp(values).round(5) for column, values in enumerate(x.T)}


def clinic(seed, patients):
    random = np.random.default_rng(seed)
    return {
        "age": random.integers(40, 85, patients) * 1.0,
        "cT": random.integers(0, 3, patients) * 1.0,
        "cea": random.lognormal(1, 1, patients).round(1),
    }


@pytest.mark.parametrize(("count", "correlation", "decimals"), [(40, 0.8, 3), (40, 0.99, 4), (4, 0.2, 5)])
def test_training_patients_are_found_under_new_ids_among_strangers(count, correlation, decimals):
    ours, strangers = features(0, 300, count, correlation), features(1, 1000, count, correlation)
    bands = fingerprint(list(map(str, range(300))), ours, {})
    mixed = {name: np.concatenate([ours[name][::-3].round(decimals), strangers[name]]) for name in ours}
    found = recognised(bands, ["anon"] * 1100, mixed)
    assert found[:100].all()
    # Features that all but repeat one skewed value can make two of the smallest tumours alike.
    assert found[100:].sum() <= (correlation > 0.9)


def test_with_clinical_values_alone_ids_or_the_whole_table_have_to_match():
    ids, ours, strangers = list(map(str, range(200))), clinic(0, 200), clinic(1, 200)
    bands = fingerprint(ids, {}, ours)
    assert not recognised(bands, ids, strangers).any()
    assert recognised(bands, [f"anon{each}" for each in ids], ours).all()
    mixed = {name: np.concatenate([ours[name][:50], strangers[name][50:]]) for name in ours}
    found = recognised(bands, ids, mixed)
    assert found[:50].all()
    assert found[50:].sum() <= 3
