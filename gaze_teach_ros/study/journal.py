"""A participant's append-only record: a header line, then one JSON line an event."""

import json
import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.study.events import Event

_EVENT_FIELDS = [field.name for field in fields(Event) if field.name not in ("prompt", "setup")]


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.order: str | None = None
        self.events: list[Event] = []
        self.records: list[dict[str, Any]] = []  # each event as stored, with its details
        content = path.read_bytes() if path.exists() else b""
        # A last line with no newline was torn by a crash, before anything acted on it.
        self._whole_bytes = content.rfind(b"\n") + 1
        for number, line in enumerate(content[: self._whole_bytes].splitlines(), 1):
            try:
                self._read(line)
            except (ValueError, KeyError, TypeError):
                raise GazeTeachError(
                    f"{path}, line {number}, is damaged: restore the file from a backup"
                ) from None

    def _read(self, line: bytes) -> None:
        if not line.strip():
            return
        record = json.loads(line)
        if self.order is None:
            self.order = record["order"]
        else:
            self.events.append(Event(**{name: record[name] for name in _EVENT_FIELDS}))
            self.records.append(record)

    def enrol(self, order: str) -> None:
        self._write({"order": order})
        self.order = order

    def append(self, event: Event, **details: Any) -> None:
        """Return once the event is on the disk."""
        record = {name: getattr(event, name) for name in _EVENT_FIELDS} | details
        self._write(record)
        self.records.append(record)
        self.events.append(event)

    def _write(self, record: dict[str, Any]) -> None:
        line = json.dumps(record, ensure_ascii=False).encode() + b"\n"
        try:
            with self.path.open("ab") as file:
                file.truncate(self._whole_bytes)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise GazeTeachError(
                f"cannot write {self.path}: {error.strerror}. Earlier trials are safe: "
                "mend that, then run the same command to resume"
            ) from None
        self._whole_bytes += len(line)
