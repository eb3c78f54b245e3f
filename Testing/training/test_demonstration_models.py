"""The shipped demonstration models, which scripts/make_demonstration_models.py remakes."""

from rectal_radiomics.features.protocol import load_protocol, shipped_protocols
from rectal_radiomics.models.store import shipped_models

DEMONSTRATIONS = [model for model in shipped_models() if model.name.startswith("demo-")]


def test_the_default_protocol_and_each_study_has_one_with_a_signature_and_a_synthetic_origin():
    assert {model.protocol for model in DEMONSTRATIONS} == set(shipped_protocols()) - {"standard"}
    assert all(model.status == "demonstration" and model.signatures for model in DEMONSTRATIONS)


def test_none_was_made_under_a_protocol_that_has_since_changed():
    for model in DEMONSTRATIONS:
        assert model.extraction.fingerprint == load_protocol(model.protocol).extraction.fingerprint, model.name
