"""SteamVR's head-locked overlay, and the headset's front camera."""

import contextlib
import ctypes
import sys
import time
import warnings
from typing import Any

import cv2
import numpy as np

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.headset.geometry import Placement, field_of_view_deg
from gaze_teach_ros.headset.hardware import CameraFrame
from gaze_teach_ros.vision.jpeg import Image

try:
    import glfw
    import openvr
    from OpenGL import GL
except (ImportError, OSError, AttributeError) as error:
    raise GazeTeachError(
        f'the bridge cannot load its libraries ({error}): pip install ".[bridge]"'
    ) from None

_HEAD = 0
_DISTORTED = 0  # the undistorted frames of a Vive Pro come out garbled
_NO_FRAME_YET = 113
# A null pointer asks for the header alone, but the binding takes only what it can point to.
_NO_BUFFER = (ctypes.c_uint8 * 0).from_address(0)
_MAX_AGE_NS = 500 * 10**6


class Overlay:
    """Create, use and close it on the main thread, which owns the OpenGL context."""

    def __init__(self) -> None:
        self._placement: Placement | None = None
        self._shape: tuple[int, ...] = ()
        self._visible = False
        with contextlib.ExitStack() as opened:
            try:
                opened.callback(openvr.shutdown)
                self.system = openvr.init(openvr.VRApplication_Overlay)
                self._overlays = openvr.VROverlay()
                self._handle = self._overlays.createOverlay("gaze_teach.view", "gaze-teach")
            except openvr.OpenVRError as error:
                raise GazeTeachError(_why_no_steamvr(type(error).__name__)) from None
            opened.callback(glfw.terminate)
            _make_context()
            # SteamVR takes tens of milliseconds over each texture that it has not met.
            self._texture = openvr.Texture_t(
                int(GL.glGenTextures(1)), openvr.TextureType_OpenGL, openvr.ColorSpace_Gamma
            )
            opened.callback(openvr.shutdown)  # it has to let go of the texture first
            self._opened = opened.pop_all()

    def show(self, bgr: Image, placement: Placement) -> None:
        try:
            self._upload(bgr)
            if placement != self._placement:
                self._place(placement)
            self._overlays.setOverlayTexture(self._handle, self._texture)
            if not self._visible:
                self._overlays.showOverlay(self._handle)
        except openvr.OpenVRError as error:
            raise GazeTeachError(
                f"SteamVR refuses the picture ({type(error).__name__}): restart SteamVR, and run "
                "the bridge on the graphics card that drives the headset"
            ) from None
        self._visible = True

    def hide(self) -> None:
        if self._visible:
            self._overlays.hideOverlay(self._handle)
        self._visible = False

    def is_quitting(self) -> bool:
        event = openvr.VREvent_t()
        while self._overlays.pollNextOverlayEvent(self._handle, event)[0]:
            pass
        while self.system.pollNextEvent(event):
            if event.eventType == openvr.VREvent_Quit:
                self.system.acknowledgeQuit_Exiting()
                return True
        return False

    def close(self) -> None:
        self._opened.close()

    def _upload(self, bgr: Image) -> None:
        # OpenGL's rows run upwards, and a texture with no alpha stays invisible.
        rgba = cv2.cvtColor(cv2.flip(bgr, 0), cv2.COLOR_BGR2RGBA)
        height, width = rgba.shape[:2]
        flat, pixels = GL.GL_TEXTURE_2D, (GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
        GL.glBindTexture(flat, self._texture.handle)
        if rgba.shape != self._shape:
            self._overlays.clearOverlayTexture(self._handle)
            GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
            GL.glTexImage2D(flat, 0, GL.GL_RGBA8, width, height, 0, *pixels, None)
            self._shape = rgba.shape
        GL.glTexSubImage2D(flat, 0, 0, 0, width, height, *pixels, ctypes.c_void_p(rgba.ctypes.data))
        GL.glFlush()

    def _place(self, placement: Placement) -> None:
        pose = openvr.HmdMatrix34_t()
        for axis in range(3):
            pose.m[axis][axis] = 1.0
        pose.m[2][3] = -placement.distance_m
        self._overlays.setOverlayTransformTrackedDeviceRelative(self._handle, _HEAD, pose)
        self._overlays.setOverlayWidthInMeters(self._handle, placement.width_m)
        self._placement = placement


def _why_no_steamvr(name: str) -> str:
    if "KeyInUse" in name:
        return "another bridge is running on this PC: stop that one"
    if "Hmd" in name:
        return f"SteamVR finds no headset ({name}): connect it, and switch on its link box"
    if "Interface" in name:
        return f"SteamVR is too old ({name}): update it"
    return f"SteamVR does not start ({name}): install it from Steam, and start it once"


def _make_context() -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        window = None
        if glfw.init():
            glfw.window_hint(glfw.VISIBLE, glfw.FALSE)
            window = glfw.create_window(16, 16, "gaze-teach", None, None)
    if not window:
        raise GazeTeachError(
            "there is no OpenGL here: start the bridge at the PC's own desktop, not a remote one"
        )
    glfw.make_context_current(window)


class TrackedCamera:
    """The left lens of the headset's own camera."""

    def __init__(self, system: Any) -> None:
        self._system = system
        self._stream: Any = None
        self._sequence: int | None = None

    def read(self) -> CameraFrame | None:
        try:
            if self._stream is None:
                self._start()
            if self._fetch(_NO_BUFFER, 0).nFrameSequence == self._sequence:
                return None
            header = self._fetch(self._buffer, len(self._buffer))
        except openvr.OpenVRError as error:
            if getattr(error, "error_value", 0) == _NO_FRAME_YET:
                return None
            raise _no_camera(type(error).__name__) from None
        self._sequence = header.nFrameSequence
        # Its alpha is noise, so it is dropped.
        bgr = np.asarray(cv2.cvtColor(self._left_rgba, cv2.COLOR_RGBA2BGR), dtype=np.uint8)
        age_ns = _age_ns(header.ulFrameExposureTime)
        return CameraFrame(bgr, header.nFrameSequence, age_ns, self._fov_deg)

    def stop(self) -> None:
        if self._stream is not None:
            with contextlib.suppress(openvr.OpenVRError):
                self._cameras.releaseVideoStreamingService(self._stream)
        self._stream = None

    def _fetch(self, buffer: Any, size_bytes: int) -> Any:
        return self._cameras.getVideoStreamFrameBuffer(self._stream, _DISTORTED, buffer, size_bytes)

    def _start(self) -> None:
        cameras = self._cameras = openvr.VRTrackedCamera()
        if not cameras.hasCamera(_HEAD):
            raise _no_camera("SteamVR lists none")
        width, height, size_bytes = cameras.getCameraFrameSize(_HEAD, _DISTORTED)
        self._buffer = (ctypes.c_uint8 * size_bytes)()
        rgba = np.frombuffer(self._buffer, np.uint8, 4 * width * height).reshape(height, width, 4)
        layout = 0
        with contextlib.suppress(openvr.OpenVRError):
            layout = self._system.getInt32TrackedDeviceProperty(
                _HEAD, openvr.Prop_CameraFrameLayout_Int32
            )
        if layout & openvr.EVRTrackedCameraFrameLayout_Stereo:
            stacked = layout & openvr.EVRTrackedCameraFrameLayout_VerticalLayout
            rgba = rgba[: height // 2] if stacked else rgba[:, : width // 2]
        self._left_rgba = rgba
        self._fov_deg: float | None = None
        with contextlib.suppress(openvr.OpenVRError):
            if (focal_px := cameras.getCameraIntrinsics(_HEAD, 0, _DISTORTED)[0].v[0]) > 0:
                self._fov_deg = field_of_view_deg(rgba.shape[1], focal_px)
        self._stream = cameras.acquireVideoStreamingService(_HEAD)


def _no_camera(cause: str) -> GazeTeachError:
    return GazeTeachError(f"the front camera is off ({cause}): enable it in SteamVR's settings")


def _age_ns(exposure_ticks: int) -> int:
    """The ticks are the system's performance counter, or 0."""
    if sys.platform == "win32":
        now, rate_hz = ctypes.c_int64(), ctypes.c_int64()
        ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(now))
        ctypes.windll.kernel32.QueryPerformanceFrequency(ctypes.byref(rate_hz))
        age_ns = (now.value - exposure_ticks) * 10**9 // rate_hz.value
    else:
        age_ns = time.monotonic_ns() - exposure_ticks
    return age_ns if 0 < age_ns < _MAX_AGE_NS else 0
