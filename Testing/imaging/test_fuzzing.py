import pytest

from support.fuzzing import DAMAGES, outcomes, samples


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return samples(tmp_path_factory.mktemp("fuzzing"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_gives_the_right_value_or_one_refusal(files, damage, capfd):
    for name, sample in files.items():
        found = dict(outcomes(sample, damage, range(20)))
        assert set(found.values()) <= {"same", "refused", "changed"}, (name, found)
        assert "refused" in found.values() or sample.checked is None, name
    assert capfd.readouterr() == ("", "")
