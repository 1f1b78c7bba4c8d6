"""Relays a camera to the VIVE Pro Eye, and publishes what its wearer saw and where they looked."""

import ctypes
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from gaze_teach_ros import topics
from gaze_teach_ros.devices.camera import CameraSettings
from gaze_teach_ros.headset.geometry import field_of_view_deg
from gaze_teach_ros.headset.relay import Relay
from gaze_teach_ros.headset.settings import HeadsetSettings
from gaze_teach_ros.headset.timeline import HeadsetSample, Shown
from gaze_teach_ros.msg import EyeRay, FrameShown, HeadsetGaze
from gaze_teach_ros.nodes.base import run
from gaze_teach_ros.nodes.cameras import CameraFeeds
from gaze_teach_ros.nodes.convert import header
from gaze_teach_ros.nodes.tracker import TrackerNode
from gaze_teach_ros.study.events import State

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 32 * 2**20


class ViveParameters(HeadsetSettings):
    shows: str = "ego"  # or top_down
    camera: CameraSettings | None = None  # unless it is the headset's own
    info_topic: str = ""  # where the camera's driver gives its focal length


class ViveNode(TrackerNode):
    def __init__(self) -> None:
        super().__init__("vive")
        settings = self.read_settings(ViveParameters)
        view = self._view = settings.view(settings.shows)
        self._rays = self.publisher(topics.HEADSET_GAZE)
        self._shown = self.publisher(topics.FRAME_SHOWN)
        relay = self._relay = Relay(settings, view, self._on_sample, self._on_shown)
        # Read here, since a hop through the cameras node would add to the wearer's delay.
        cameras = {view.camera: settings.camera} if settings.camera else {}
        self._feeds = CameraFeeds(self, cameras, lambda _, *frame: relay.offer(*frame), depth=1)
        if settings.info_topic and view.fov_deg is None:
            self.create_subscription(
                CameraInfo, settings.info_topic, self._on_info, qos_profile_sensor_data
            )
        self.subscribe(topics.EVENT, self._on_event)
        self.offer_calibration(relay.calibrate)
        self.report_health(lambda: [*relay.health(), *self._feeds.health()])
        self.every(0.25, relay.check)

    def close(self) -> None:
        self._feeds.close()
        self._relay.close()

    def _on_info(self, info: Any) -> None:
        if info.width and (focal_px := float(info.k[0])) > 0:
            self._relay.change_view(fov_deg=field_of_view_deg(info.width, focal_px))

    def _on_event(self, event: Any) -> None:
        self._relay.change_view(caption=event.prompt if event.state == State.GAZE_CHECK else "")

    def _on_sample(self, sample: HeadsetSample) -> None:
        self.publish_gaze(sample.gaze)
        eyes, shown = sample.eyes, sample.shown
        rays = HeadsetGaze(
            header=header(sample.gaze.stamp_ns, "headset"),
            frame_sequence=eyes.frame_sequence,
            left=EyeRay(**vars(eyes.left)),
            right=EyeRay(**vars(eyes.right)),
            combined=EyeRay(**vars(eyes.combined)),
            **({"shown_ns": shown.stamp_ns} | _overlay(shown) if shown else {}),
        )
        self._rays.publish(rays)

    def _on_shown(self, shown: Shown, jpeg: bytes) -> None:
        record = FrameShown(
            header=header(shown.stamp_ns, self._view.camera),
            capture_ns=shown.capture_ns,
            latency_ms=shown.latency_ms,
            skipped=shown.skipped,
            **_overlay(shown),
        )
        self._shown.publish(record)
        self.publish_frame(shown.scene_frame(jpeg))


def _overlay(shown: Shown) -> dict[str, float]:
    placement = shown.placement
    return {"overlay_width_m": placement.width_m, "overlay_distance_m": placement.distance_m}


def _keep_freed_memory() -> None:
    """glibc returns each raw frame's buffers to the kernel; faulting them in again is slow."""
    for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
        ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)


if __name__ == "__main__":
    _keep_freed_memory()
    run(ViveNode, "headset")
