"""Protocol files and pyradiomics parameter files."""

import re
from pathlib import Path

import pytest

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.protocol import DEFAULT_PROTOCOL, Extraction, load_protocol, shipped_protocols


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        path = tmp_path / "mine.yaml"
        path.write_text(text, encoding="utf-8")
        return load_protocol(path)

    return from_text


def test_the_shipped_protocols_name_their_own_recipes():
    assert shipped_protocols()[0] == DEFAULT_PROTOCOL
    assert set(shipped_protocols()) == {"robust", "standard", "delta", "nodes", "perineural", "response", "survival"}
    for name in shipped_protocols():
        protocol = load_protocol(name)
        assert (protocol.name, protocol.modelling) == (name, name.replace("robust", "standard"))
        copy = Extraction.model_validate_json(protocol.extraction.model_dump_json(exclude_none=True))
        assert copy.fingerprint == protocol.extraction.fingerprint


def test_each_study_has_at_least_its_papers_features():
    def count(name, *sequences):
        return sum(len(load_protocol(name).extraction.feature_names(sequence)) for sequence in sequences)

    assert min(count("nodes", sequence) for sequence in ("t1w", "t2w", "dce2", "adc")) >= 264
    assert count("survival", "t1w", "t2w", "adc", "dce2", "dce3", "dce4", "sub2", "sub3") == 4686
    assert count("response", "t2w") >= 1643
    assert count("perineural", "t2w") == 396
    assert count("delta", "t2w") >= 1184


def test_the_fingerprint_follows_values_and_not_spelling(load):
    def fingerprint(text):
        return load(text).extraction.fingerprint

    plain = fingerprint("setting: {binWidth: 5, normalize: true}")
    assert fingerprint("setting: {normalize: yes, padDistance: 5, binWidth: 5.0, binCount: , label: 1}") == plain
    assert fingerprint("setting: {binWidth: 6, normalize: true}") != plain
    assert fingerprint("setting: {binWidth: 5}\nimageType: {Original: {binWidth: 25}}") != fingerprint(
        "setting: {binWidth: 5}\nimageType: {Original: }"
    )


def test_a_fingerprint_never_changes():
    """Tables and models that users have made carry it. This is sha256sum's, of the extraction's sorted JSON."""
    assert Extraction(sets=[{"setting": {"binWidth": 5}}]).fingerprint == "509ef25fe4"


def test_a_parameter_file_covers_every_region_on_the_stored_axes(load):
    extraction = load("imageType: {LoG: {sigma: [1, 2.0, 5e-1]}}\nfeatureClass: {firstorder: [Mean]}").extraction
    assert (extraction.regions, extraction.axes) == (("tumour", "mesorectum", "rectum"), "stored")
    assert extraction.feature_names("adc") == [f"log-sigma-{s}-mm-3D_firstorder_Mean" for s in ("1", "2-0", "0-5")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("setting: {binWidht: 5}", "unknown key 'setting.binWidht'"),
        ("settings: {binWidth: 5}", "unknown key 'settings'"),
        ("setting: {binWidht: }", "binWidht"),
        ("imageType: {Wavelet: {levl: 2}}", "levl"),
        ("imageType: {wavelet: {}}", "no image type 'wavelet'; the nearest is 'Wavelet'"),
        ("featureClass: {glcm: [Contrats]}", "no glcm feature 'Contrats'; the nearest is 'Contrast'"),
        ("featureClass: {gclm: }", "no feature class 'gclm'"),
        ("extraction: {region: [tumour], sets: [{}]}", "unknown key 'extraction.region'"),
        ("extraction: {sets: [{sequences: [t2]}]}", "sequences"),
        ("extraction: {sets: [{}, {sequences: [adc]}]}", "two sets give"),
        ("extraction: {phase_times: [60], sets: [{sequences: [sub3]}]}", "no time for sub3"),
        ("extraction: {visits: [post], changes: true, sets: [{}]}", "'changes' needs"),
        ("imageType: {LoG: {}}", "needs a list of widths in 'sigma'"),
        ("imageType: {Wavelet: {normalize: true}}", "'normalize' acts before any filter"),
        ("imageType: {Wavelet: {wavelet: coif}}", "no discrete wavelet 'coif'"),
        ("featureClass: {shape2D: }", "'shape2D' needs 'force2D: true'"),
        ("setting: {step: 2}", "not to glszm"),
        ("setting: {normalizeRadius: 50}", "'normalizeRadius' needs 'normalize: true'"),
        ("setting: {resampledPixelSpacing: [1, 1, 1], interpolator: }", "'interpolator'"),
        ("extraction: {ring_mm: 3, sets: [{}]}", "'ring_mm' needs the region 'peritumoral'"),
        ("setting: {normalize: true, normalizeRadius: 50, biasCorrection: 30}", "cannot reach beyond"),
        ("setting: {binWidth: 0}", "binWidth"),
        ("setting: {binCount: 5000}", "binCount"),
        ("setting: {label: 3}", "'label: 3' belongs in the cohort table"),
        ("voxelSetting: {kernelRadios: 2}", "kernelRadios"),
        ("setting:\n  binWidth: 5\n  binWidth: 10", "line 3 .'binWidth' is given twice"),
        ("setting: [", "not valid YAML"),
        ("", "holds no settings"),
    ],
)
def test_a_mistake_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"no protocol 'standrad'.*robust, delta"):
        load_protocol("standrad")


def test_the_manuals_examples_are_valid(load):
    page = (Path(__file__).parents[2] / "docs" / "protocols.md").read_text(encoding="utf-8")
    parameters, protocol = (load(block).extraction for block in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL))
    assert "log-sigma-4-0-mm-3D_firstorder_Skewness" in parameters.feature_names("t1w")
    assert "original_glcm-offset3_Contrast" in protocol.feature_names("t2w")
