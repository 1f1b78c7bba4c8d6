"""A graph as data: the processes to start, and their environment."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python


@dataclass(frozen=True)
class Process:
    part: str
    module: str
    parameters: dict[str, Any]
    ends_graph: bool = False  # its clean exit means that the work is done

    def command(self) -> list[str]:
        arguments = [sys.executable, "-m", f"gaze_teach_ros.{self.module}", "--ros-args"]
        for name, value in to_jsonable_python(self.parameters).items():
            flat = json.dumps(value) if isinstance(value, dict | list) else value
            if value is not None:
                arguments += ["-p", f"{name}:={json.dumps(flat, ensure_ascii=False)}"]
        return arguments


@dataclass(frozen=True)
class Graph:
    processes: list[Process]
    environment: dict[str, str]
    notices: list[str] = field(default_factory=list)
