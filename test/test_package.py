"""What the package declares is what it uses."""

import ast
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rgbt_tracking import __version__
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.installed import PIP_ONLY
from rgbt_tracking.pipeline.settings import PipelineSettings

ROOT = Path(__file__).parents[1]
PYPROJECT = (ROOT / "pyproject.toml").read_text()
MANIFEST = ElementTree.parse(ROOT / "package.xml")
ZSTD = {"backports", "compression"}  # it comes with rosbags, and with Python from 3.14
ROSDEP_KEYS = {
    "cv2": "python3-opencv",
    "matplotlib": "python3-matplotlib",
    "numpy": "python3-numpy",
    "pymap3d": "python3-pymap3d",
    "scipy": "python3-scipy",
    "tqdm": "python3-tqdm",
    "yaml": "python3-yaml",
}


def imported_packages():
    source = ROOT / "rgbt_tracking"
    for path in source.rglob("*.py"):
        if path.parent not in (source / "msg", source / "srv"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield node.module.partition(".")[0]


def test_package_xml_names_every_import():
    declared = {each.text for tag in ("depend", "exec_depend") for each in MANIFEST.iterfind(tag)}
    foreign = set(imported_packages()) - sys.stdlib_module_names - {"rgbt_tracking"}
    assert {ROSDEP_KEYS.get(name, name) for name in foreign - {*PIP_ONLY, *ZSTD}} <= declared
    assert not [key for key in declared if key.endswith("-pip")]  # rosdep fails on them


def test_every_dependency_has_bounds_and_the_advice_has_the_same():
    lists = re.findall(
        r"^(?:dependencies|mavlink|siamese) = (\[.*?\]$)", PYPROJECT, re.MULTILINE | re.DOTALL
    )
    dependencies = [each for listing in lists for each in ast.literal_eval(listing)]
    assert all(re.search("==|>=.*,<", each) for each in dependencies)
    assert set(PIP_ONLY.values()) <= set(dependencies)


def test_rclpys_private_names_are_in_one_file():
    private = re.compile(r"_service_change_state|_state_machine|\._parameter_over|\.take_message")
    users = [
        p.name for p in (ROOT / "rgbt_tracking").rglob("*.py") if private.search(p.read_text())
    ]
    assert users == ["rclpy_private.py"]


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "scripts").iterdir()))
def test_pip_installs_the_executables_that_colcon_does(script):
    assert f"\n{script} = " in PYPROJECT


def test_there_is_one_version():
    assert MANIFEST.findtext("version") == __version__
    assert f'version = "{__version__}"' in PYPROJECT


def test_the_commented_config_holds_the_defaults():
    assert load_settings(PipelineSettings(), ROOT / "config/tracker.yaml") == PipelineSettings()
