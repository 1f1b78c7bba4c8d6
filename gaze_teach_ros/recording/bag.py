"""What every bag writer and reader agrees on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol


@dataclass(frozen=True)
class Topic:
    name: str
    type_name: str
    definition: str = ""
    type_hash: str = ""
    qos: str = ""  # rosbag2's offered_qos_profiles; empty for the default
    definition_encoding: str = "ros2msg"


class Record(NamedTuple):
    topic: str
    received_ns: int
    data: bytes  # CDR


class BagWriter(Protocol):
    """Writes one new bag. Any method may raise OSError."""

    def write(self, record: Record) -> None: ...

    def flush(self) -> None:
        """Hand all that the writer can to the kernel, where it outlives this process."""

    def close(self) -> None: ...

    def abandon(self) -> None:
        """Let go of the bag after an error, leaving what was written for `recover`."""


# Creates the bag's folder, which must not exist yet.
OpenWriter = Callable[[Path, Sequence[Topic]], BagWriter]
