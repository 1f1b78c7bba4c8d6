"""A look that rests on the desk marker, which starts a trial of the second study."""

import math

from pydantic import Field

from gaze_teach_ros.gaze.looks import Look
from gaze_teach_ros.yaml_files import Settings

_MAX_LAPSE_NS = 100 * 10**6  # a few stray or lost samples; less than a blink or a glance away
_MAX_UNSEEN_NS = 2 * 10**9


class DwellSettings(Settings):
    dwell_s: float = Field(default=0.5, ge=0.1, le=10)
    radius_deg: float = Field(default=3.0, gt=0, le=20)
    listen_s: float = Field(default=3.0, ge=0, le=60)  # to speak the instruction in


class Dwell:
    def __init__(self, settings: DwellSettings, instructed_ns: int) -> None:
        self._settings = settings
        self._earliest_ns = instructed_ns + round(settings.listen_s * 1e9)
        self._first_ns = self._last_ns = -(2**62)
        self._seen_ns: int | None = self._earliest_ns

    def misses_marker(self, look: Look) -> bool:
        """True once, when the marker has been out of the picture for some time."""
        if look.in_view:
            self._seen_ns = max(look.stamp_ns, self._earliest_ns)
        elif self._seen_ns is not None and look.stamp_ns - self._seen_ns > _MAX_UNSEEN_NS:
            self._seen_ns = None
            return True
        return False

    def feed(self, look: Look) -> bool:
        """True for the sample that completes a dwell. The next one then starts afresh."""
        near = any(math.hypot(*o) <= self._settings.radius_deg for o in look.offsets_deg.values())
        if not near or look.stamp_ns < self._earliest_ns:
            return False
        if look.stamp_ns - self._last_ns > _MAX_LAPSE_NS:
            self._first_ns = look.stamp_ns
        self._last_ns = look.stamp_ns
        if look.stamp_ns - self._first_ns < self._settings.dwell_s * 1e9:
            return False
        self._first_ns = look.stamp_ns
        return True
