import pytest

from rgbt_tracking import installed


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
