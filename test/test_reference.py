import runpy
from pathlib import Path


def test_the_reference_page_is_current():
    script = runpy.run_path(str(Path(__file__).parents[1] / "docs/make_reference.py"))
    assert script["PAGE"].read_text() == script["page"](), "run `make reference`"
