"""Builds the messages for pip, with the CMakeLists.txt that colcon uses. colcon ignores this."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NAME = "rgbt_tracking"
HERE = Path(__file__).resolve().parent
SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)


def ros_prefix():
    # Not sys.prefix: pip puts the build requirements in a temporary prefix of their own.
    return Path(importlib.util.find_spec("rosidl_cmake").origin).parents[4]


class BuildInterfaces(build_ext):
    def run(self):
        build = Path(self.build_temp).resolve() / "cmake"
        stage = Path(self.build_temp).resolve() / "stage"
        for old in (build, stage):  # a CMake cache remembers the last, deleted, build prefix
            shutil.rmtree(old, ignore_errors=True)
        self.run_cmake(HERE, build / NAME, stage, "py")
        self.run_cmake(HERE / "pip" / "tf2_msgs", build / "tf2_msgs", stage, SITE_PACKAGES)

        # Generated Python goes in the package; libraries and share/ go under the venv's prefix.
        package = (HERE if self.editable_mode else Path(self.build_lib)) / NAME
        for kind in ("msg", "srv"):
            shutil.rmtree(package / kind, ignore_errors=True)
            shutil.copytree(
                build / NAME / "rosidl_generator_py" / NAME / kind,
                package / kind,
                ignore=shutil.ignore_patterns("*.c", "__pycache__"),
            )
        for module in (stage / "py" / NAME).glob("*.so"):
            shutil.copy2(module, package)
        for metadata in (stage / SITE_PACKAGES).glob("*.egg-info"):  # pip would list it
            shutil.rmtree(metadata)
        files = [p for top in ("lib", "share") for p in (stage / top).rglob("*") if p.is_file()]
        # In place: install_data already holds this list.
        self.distribution.data_files[:] = [
            (str(p.parent.relative_to(stage)), [str(p)]) for p in files
        ]
        if self.editable_mode:  # setuptools leaves data_files out of editable wheels
            self.run_command("install_data")

    def run_cmake(self, source, build, stage, python_folder):
        prefix = str(ros_prefix())
        env = dict(os.environ, AMENT_PREFIX_PATH=prefix, CMAKE_PREFIX_PATH=prefix)
        options = [
            "-DBUILD_TESTING=OFF",
            "-DCMAKE_BUILD_TYPE=Release",
            f"-DCMAKE_INSTALL_PREFIX={stage}",
            f"-DPython3_EXECUTABLE={sys.executable}",
            f"-DPYTHON_INSTALL_DIR={python_folder}",
        ]
        configure = ["cmake", "-S", source, "-B", build, "-G", "Ninja", "-Wno-dev", *options]
        subprocess.run(configure, env=env, check=True)
        subprocess.run(["cmake", "--build", build, "--target", "install"], env=env, check=True)

    def get_outputs(self):
        return []

    def get_output_mapping(self):
        return {}


setup(
    ext_modules=[Extension(f"{NAME}._interfaces", [])],  # makes the wheel platform-specific
    data_files=[(f"share/{NAME}", ["package.xml"])],  # replaced in BuildInterfaces.run
    cmdclass={"build_ext": BuildInterfaces},
)
