"""The manual's links lead somewhere, and its first job works as it is written."""

import re
import shlex
from pathlib import Path

import pytest

import recorded

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.slow
def test_tracking_a_bag(rgbt, tmp_path, monkeypatch):
    pytest.importorskip("av")
    page = (ROOT / "docs/tracking_a_bag.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    for command in re.findall(r"^rgbt (.*)", page, re.MULTILINE):
        assert rgbt(*shlex.split(command)).status == 0, command
    last = recorded.read_csv(tmp_path / "tracks.csv")[-1]
    assert (last["frame"], last["state"]) == ("89", "TRACKING") and last["range"]
    assert (tmp_path / "first.png").exists() and (tmp_path / "tracks.mp4").exists()
