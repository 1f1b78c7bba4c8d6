import os
from pathlib import Path

import pytest
from hypothesis import settings

from gaze_teach_ros.bringup.domain import has_nodes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# Workers share the cores, and exact resuming needs the same number of threads in every process.
for _threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ[_threads] = "1"

_SLOWEST_FIRST = ("annotation", "system", "learning", "gaze", "devices")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps what shares a costly fixture on one worker, and leaves no long test for the end."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder == "annotation" else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(
        key=lambda item: (*_SLOWEST_FIRST, item.path.parent.name).index(item.path.parent.name)
    )


@pytest.fixture(scope="session")
def data_dir():
    """Real recordings. Their licences keep them out of this repository."""
    folder = Path(os.environ.get("GAZE_TEACH_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"no outside data at {folder}: set GAZE_TEACH_DATA")
    return folder


@pytest.fixture
def own_domain(monkeypatch):
    """A ROS domain for a run that is not simulated, apart from any that the machine uses."""
    # It cannot be claimed, so each worker has its own, far from the first that simulations take.
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    number = next(each for each in range(231 - worker, 214, -4) if not has_nodes(each))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(number))
    return number


@pytest.fixture
def unchecked(tmp_path_factory):
    """The options for a study with no gaze check, which gets to its trials sooner."""
    path = tmp_path_factory.mktemp("protocol") / "unchecked.yaml"
    path.write_text("{extends: embodiment, name: unchecked, gaze_check: {required: false}}")
    return "--study", path
