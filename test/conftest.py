import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


@pytest.fixture(scope="session")
def data_dir():
    """Real recordings. Their licences keep them out of this repository."""
    folder = Path(os.environ.get("GAZE_TEACH_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"no outside data at {folder}: set GAZE_TEACH_DATA")
    return folder
