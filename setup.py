"""`pip install`: runs colcon's CMake build on the ROS wheels, and packs what it generates."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NAME, XS_MSGS = "gaze_teach_ros", "interbotix_xs_msgs"
ROOT = Path(__file__).resolve().parent
HAS_ROS = sys.platform == "linux"


def generate_interfaces(source: Path, build: Path, prefix: Path) -> None:
    import ament_package

    if not shutil.which(os.environ.get("CXX", "c++")):
        sys.exit("The ROS messages need a C++ compiler: sudo apt-get install build-essential")
    # In an isolated build, the ROS wheels are not under sys.prefix.
    ros_prefix = str(Path(ament_package.__file__).parents[4])
    env = os.environ | {"AMENT_PREFIX_PATH": ros_prefix, "CMAKE_PREFIX_PATH": ros_prefix}
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": prefix,
        "INTERFACES_ONLY": "ON",
        "Python3_EXECUTABLE": sys.executable,
    }
    configure = ["-S", source, "-B", build, "-G", "Ninja", "-Wno-dev", "--no-warn-unused-cli"]
    configure += [f"-D{name}={value}" for name, value in options.items()]
    subprocess.run(["cmake", *configure], env=env, check=True)
    subprocess.run(["cmake", "--build", build, "--target", "install"], env=env, check=True)


class BuildInterfaces(build_ext):
    def run(self) -> None:
        with tempfile.TemporaryDirectory() as work:
            prefix = Path(work, "prefix")
            for name, source in ((NAME, ROOT), (XS_MSGS, ROOT / "interfaces" / XS_MSGS)):
                generate_interfaces(source, Path(work, name), prefix)
            self._pack_python(prefix)
            self._pack_data(prefix)

    def _pack_python(self, prefix: Path) -> None:
        (generated,) = prefix.glob("**/*-packages")
        (generated / NAME / "__init__.py").unlink()
        packed = Path(self.build_lib)
        homes = (ROOT, Path(sysconfig.get_path("platlib"))) if self.editable_mode else (packed,) * 2
        for name, home in zip((NAME, XS_MSGS), homes, strict=True):
            no_sources = shutil.ignore_patterns("*.c", "__pycache__")
            shutil.copytree(generated / name, home / name, ignore=no_sources, dirs_exist_ok=True)

    def _pack_data(self, prefix: Path) -> None:
        """ROS opens the libraries by name, so they belong in the environment's own lib/."""
        data = Path(self.build_temp) / "data"
        shutil.rmtree(data, ignore_errors=True)
        shutil.copytree(prefix / "share", data / "share")
        (data / "lib").mkdir()
        for library in prefix.glob("lib/*.so"):
            shutil.copy(library, data / "lib")
        unwanted = ("cmake", "environment", "package_run_dependencies", "parent_prefix_path")
        for folder in [path for name in unwanted for path in data.rglob(name)]:
            shutil.rmtree(folder)
        self.distribution.data_files = [
            (str(path.parent.relative_to(data)), [str(path)])
            for path in data.rglob("*")
            if path.is_file() and "local_setup" not in path.name
        ]
        if self.editable_mode:  # an editable wheel's data is packed before this step runs
            shutil.copytree(data, sys.prefix, dirs_exist_ok=True)

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


setup(
    version=ElementTree.parse(ROOT / "package.xml").findtext("version"),
    # The empty extension marks the wheel as compiled, and makes setuptools run BuildInterfaces.
    ext_modules=[Extension(f"{NAME}.interfaces", [])] if HAS_ROS else [],
    cmdclass={"build_ext": BuildInterfaces} if HAS_ROS else {},
    data_files=[(f"share/{NAME}", ["package.xml"])]
    + [
        (f"share/{NAME}/{folder}", [f"{folder}/{path.name}" for path in (ROOT / folder).iterdir()])
        for folder in ("config", "msg")
    ],
)
