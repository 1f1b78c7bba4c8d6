"""The health of every part, as the console lists it."""

from dataclasses import replace
from typing import Any

from gaze_teach_ros.health import Health, Level

_SILENT_S = 3.0  # parts report twice a second


class Gauges:
    def __init__(self) -> None:
        self._reports: dict[str, tuple[str, Health, float]] = {}

    def report(self, source: str, reports: list[Health], now_s: float) -> None:
        """Replaces all that `source` said before."""
        fresh = {health.name: (source, health, now_s) for health in reports}
        self._reports = {
            name: report
            for name, report in (self._reports | fresh).items()
            if name in fresh or report[0] != source
        }

    def view(self, now_s: float) -> list[dict[str, Any]]:
        # A part that hangs says nothing, and its last good report must not stand.
        return [
            _row(
                health
                if now_s - heard_s < _SILENT_S
                else replace(health, level=Level.ERROR, message="has stopped reporting", values={})
            )
            for _, health, heard_s in sorted(self._reports.values(), key=_streams_first)
        ]


def _streams_first(report: tuple[str, Health, float]) -> tuple[bool, str]:
    return "rate_hz" not in report[1].values, report[1].name


def _row(health: Health) -> dict[str, Any]:
    details = []
    if "latency_ms" in health.values:
        details.append(f"{float(health.values['latency_ms']):.0f} ms")
    if health.name == "gaze" and "valid_share" in health.values:
        details.append(f"{float(health.values['valid_share']):.0%} valid")
    return {
        "name": health.name,
        "level": health.level.name.lower(),
        "message": health.message,
        "detail": " · ".join(details),
    }
