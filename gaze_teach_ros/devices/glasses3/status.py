"""The Glasses 3's battery and SD card. Reading them changes nothing on the unit."""

import contextlib
from typing import Any

from gaze_teach_ros.devices.glasses3 import api
from gaze_teach_ros.health import Health, Level

_PATHS = (
    "/system.version",
    "/system/battery.level",
    "/system/battery.state",
    "/system/storage.card-state",
    "/system/storage.space-state",
)


async def read_status(unit: api.Connection) -> dict[str, Any]:
    status = {}
    for path in _PATHS:
        with contextlib.suppress(api.RejectedError):
            status[path] = await unit.get(path)
    return status


def status_health(status: dict[str, Any], backup: bool, backup_problem: str = "") -> list[Health]:
    level = status.get("/system/battery.level")
    charge = float(level) if isinstance(level, int | float) and 0 <= level <= 1 else 0.0
    low = status.get("/system/battery.state") in ("low", "verylow")
    battery = f"{charge:.0%}" + (": change it before the next block" if low else "")
    firmware = {"firmware": status.get("/system.version", "")}
    reports = [
        Health("glasses", Level.OK, "connected", firmware),
        Health("battery", Level.WARN if low else Level.OK, battery, {"level": charge}),
    ]
    if backup:
        card, space = (status.get(f"/system/storage.{key}-state") for key in ("card", "space"))
        problem = backup_problem
        if card != "available":
            problem = f"no backup is being recorded: the SD card is {card}"
        elif space in ("low", "verylow"):
            problem = "the SD card is nearly full: import it, then clear it"
        reports.append(Health("backup", Level.WARN if problem else Level.OK, problem or "ready"))
    return reports
