import pytest

from rectal_radiomics import InputError
from rectal_radiomics.training.fitting.recipe import load_recipe

STEPS = "steps: [{step: scale}, {step: logistic}]\n"


def test_a_name_like_a_date_is_text_and_a_key_given_twice_is_refused(tmp_path):
    (path := tmp_path / "recipe.yaml").write_text(f"name: 2023-02-30\n{STEPS}")
    assert load_recipe(path).name == "2023-02-30"
    path.write_text(STEPS * 2)
    with pytest.raises(InputError, match=r"line 2 .*'steps' is given twice"):
        load_recipe(path)
