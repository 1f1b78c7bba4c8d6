"""A model's settings: `config/MODEL_NAME.yaml`, or a user's file that `extends` one."""

from pathlib import Path
from typing import Any

from gaze_teach_ros import resources, yaml_files
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.yaml_files import ModelT

PRESETS = ("small", "paper")


def read_preset(kind: type[ModelT], model: str, source: str, **schedule: Any) -> ModelT:
    """`schedule` overrides the preset's, except where it is None."""
    if source.lower() in PRESETS:
        own: dict[str, Any] = {"extends": source}
    elif (path := Path(source).expanduser()).is_file():
        own = yaml_files.read_mapping(path)
    else:
        raise GazeTeachError(f"no preset {source!r}: give {' or '.join(PRESETS)}, or a YAML file")
    name = yaml_files.choose(str(own.pop("extends", "paper")), PRESETS, "preset")
    base = yaml_files.read_mapping(resources.config_file(f"{model}_{name}.yaml"))
    content = yaml_files.merged(base, own)
    if isinstance(content["schedule"], dict):
        content["schedule"] |= {key: value for key, value in schedule.items() if value is not None}
    return yaml_files.validate(kind, content, source)
