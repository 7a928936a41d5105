import shlex

import numpy
import pytest

from rgbt_tracking import installed
from rgbt_tracking.errors import InputError


@pytest.mark.parametrize(
    "packages", ["lib/python3.12/site-packages", "local/lib/python3.10/dist-packages"]
)
def test_only_the_installs_own_files_are_found(tmp_path, monkeypatch, packages):
    prefix = tmp_path / "prefix"
    monkeypatch.setattr(installed, "__file__", prefix / packages / "rgbt_tracking/installed.py")
    ours = prefix / "share/rgbt_tracking/config/ours.yaml"
    for path in (ours, *(top / "config/other.yaml" for top in (tmp_path, prefix / packages))):
        path.parent.mkdir(parents=True)
        path.touch()
    assert installed.shipped("config/ours.yaml") == ours
    with pytest.raises(FileNotFoundError, match=r"other\.yaml"):
        installed.shipped("config/other.yaml")


@pytest.mark.parametrize(
    ("version", "pin"), [("1.21.5", ["numpy<1.25"]), ("1.26.4", ["numpy<2"]), ("2.3.0rc1", [])]
)
def test_the_advice_keeps_a_numpy_that_apts_libraries_can_use(monkeypatch, version, pin):
    monkeypatch.setattr(numpy, "__version__", version)
    with pytest.raises(InputError) as error, installed.from_pip("onnx", "this"):
        raise ImportError
    advice = str(error.value).partition("pip install")[2]
    assert shlex.split(advice) == [installed.PIP_ONLY["onnx"], *pin]
