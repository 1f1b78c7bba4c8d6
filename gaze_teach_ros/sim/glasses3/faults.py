"""How the emulated Glasses 3 misbehaves."""

from dataclasses import dataclass, field

from gaze_teach_ros.sim.rtsp import Timing


@dataclass
class Faults:
    """All but `drift_ppm` and `timing` may be changed while the unit runs."""

    drift_ppm: float = 0.0
    timing: Timing = field(default_factory=Timing)
    video_delay_s: float = 0.0
    api_jitter_s: float = 0.0  # mean of a random delay on each WebSocket message, each way
    gaze_loss: float = 0.0  # share of packets that never arrive
    video_loss: float = 0.0
    empty_when_lost: bool = False  # lost tracking is a packet of 0 bytes, not {}
    calibration_fails: bool = False
    unanswered: set[str] = field(default_factory=set)  # API paths that hang
