from rectal_radiomics import demo
from rectal_radiomics.models.store import load_model


def test_the_demo_goes_from_images_to_a_page_and_says_that_all_is_synthetic(tmp_path):
    result = demo(tmp_path, patients=30)
    page = result.page_path.read_text(encoding="utf-8")
    assert result.problems == ()
    assert all(text in page for text in ("Probability of pathological complete response", "Nomogram", "is synthetic"))
    assert "Synthetic" in result.report_path.read_text(encoding="utf-8")
    assert load_model(tmp_path / "model").status == "demonstration"
