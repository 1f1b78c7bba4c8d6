"""`pip install`: runs colcon's CMake build on the ROS wheels, and packs what it generates."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NAME = "gaze_teach_ros"
ROOT = Path(__file__).resolve().parent
HAS_ROS = sys.platform == "linux"


def generate_interfaces(work: Path) -> Path:
    """Build the messages under `work`, and return the prefix that holds them."""
    import ament_package

    if not shutil.which(os.environ.get("CXX", "c++")):
        sys.exit("The ROS messages need a C++ compiler: sudo apt-get install build-essential")
    # In an isolated build, the ROS wheels are not under sys.prefix.
    ros_prefix = str(Path(ament_package.__file__).parents[4])
    env = os.environ | {"AMENT_PREFIX_PATH": ros_prefix, "CMAKE_PREFIX_PATH": ros_prefix}
    options = {
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_PREFIX": work / "prefix",
        "INTERFACES_ONLY": "ON",
        "Python3_EXECUTABLE": sys.executable,
    }
    configure = ["-S", ROOT, "-B", work / "build", "-G", "Ninja", "-Wno-dev"]
    configure += [f"-D{name}={value}" for name, value in options.items()]
    subprocess.run(["cmake", *configure], env=env, check=True)
    subprocess.run(["cmake", "--build", work / "build", "--target", "install"], env=env, check=True)
    return work / "prefix"


class BuildInterfaces(build_ext):
    def run(self) -> None:
        with tempfile.TemporaryDirectory() as work:
            prefix = generate_interfaces(Path(work))
            (generated,) = prefix.glob(f"**/*-packages/{NAME}")
            package = (ROOT if self.editable_mode else Path(self.build_lib)) / NAME
            for part in ("msg", "srv"):
                shutil.rmtree(package / part, ignore_errors=True)
                shutil.copytree(generated / part, package / part)
            for module in generated.glob("*.so"):
                shutil.copy(module, package)

            # ROS opens the libraries by name, so they belong in the environment's own lib/.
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
