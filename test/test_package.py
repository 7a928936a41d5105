"""What the package declares is what it uses."""

import ast
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rgbt_tracking import __version__
from rgbt_tracking.config_file import load_settings
from rgbt_tracking.pipeline.settings import PipelineSettings

ROOT = Path(__file__).parents[1]
MANIFEST = ElementTree.parse(ROOT / "package.xml")
ROSDEP_KEYS = {
    "backports": "python3-rosbags-pip",  # its zstd comes with rosbags
    "compression": "python3-rosbags-pip",  # the same module, part of Python from 3.14
    "cv2": "python3-opencv",
    "matplotlib": "python3-matplotlib",
    "numpy": "python3-numpy",
    "pymap3d": "python3-pymap3d",
    "rosbags": "python3-rosbags-pip",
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
    assert {ROSDEP_KEYS.get(name, name) for name in foreign} <= declared


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "scripts").iterdir()))
def test_pip_installs_the_executables_that_colcon_does(script):
    assert f"\n{script} = " in (ROOT / "pyproject.toml").read_text()


def test_there_is_one_version():
    assert MANIFEST.findtext("version") == __version__
    assert f'version = "{__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_the_commented_config_holds_the_defaults():
    assert load_settings(PipelineSettings(), ROOT / "config/tracker.yaml") == PipelineSettings()
