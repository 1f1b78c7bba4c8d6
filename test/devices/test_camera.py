import contextlib
import threading
from fractions import Fraction

import av
import numpy as np
import pytest

from gaze_teach_ros.bringup.rig import Rig
from gaze_teach_ros.devices.camera import Camera, CameraSettings
from gaze_teach_ros.gaze.samples import SceneFrame
from gaze_teach_ros.sim.glasses3.faults import Faults
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.unit import Glasses3Unit
from gaze_teach_ros.sim.rtsp import Timing
from gaze_teach_ros.video import decode_jpeg
from support.waiting import until


@contextlib.contextmanager
def watching(source):
    camera, frames, stop = Camera(CameraSettings(source=str(source))), [], threading.Event()
    thread = threading.Thread(target=camera.run, args=(lambda *frame: frames.append(frame), stop))
    thread.start()
    try:
        yield camera, frames
    finally:
        stop.set()
        thread.join()


def write_video(path, codec, pixel_format):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(
            codec, rate=Fraction(50), width=64, height=48, pix_fmt=pixel_format
        )
        for number in range(10):
            rgb = np.full((48, 64, 3), (20 * number, 30, 200), np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        file.mux(stream.encode())
    with av.open(str(path)) as file:
        return [bytes(packet) for packet in file.demux() if packet.size]


def test_a_sources_own_jpeg_passes_through_byte_for_byte_and_a_file_loops(tmp_path):
    stored = write_video(tmp_path / "clip.avi", "mjpeg", "yuvj420p")
    with watching(tmp_path / "clip.avi") as (_, frames):
        until(lambda: len(frames) >= 20)
    assert [jpeg for _, jpeg in frames[:20]] == stored * 2
    assert np.diff([stamp_ns for stamp_ns, _ in frames[:10]]) == pytest.approx(20e6, abs=10)


def test_other_video_becomes_jpeg_in_order_and_in_colour(tmp_path):
    write_video(tmp_path / "clip.mp4", "libx264", "yuv420p")
    with watching(tmp_path / "clip.mp4") as (_, frames):
        until(lambda: len(frames) >= 10)
    colours = [decode_jpeg(jpeg)[20, 30, ::-1] for _, jpeg in frames[:10]]
    assert np.array(colours) == pytest.approx(
        np.array([(20 * n, 30, 200) for n in range(10)]), abs=8
    )


@pytest.mark.parametrize("first_report_s", [0, 0.5, 999])
def test_an_rtsp_camera_is_timed_by_capture_and_reconnects(first_report_s):
    source = PatternSource()
    unit = Glasses3Unit(source, Faults(timing=Timing(first_report_s=first_report_s)))
    url = f"rtsp://lab:hunter2@127.0.0.1:{unit.rtsp_port}/live"
    with contextlib.closing(unit), watching(url) as (camera, frames):
        until(lambda: len(frames) > 20)
        unit.disconnect()
        assert "hunter2" not in until(lambda: camera.problem)
        seen = len(frames)
        unit.reconnect()
        until(lambda: len(frames) > seen + 10)
    errors_ms = [
        source.frame_error_ms(SceneFrame(*frame, 0, 0, 0, 0), unit.clock) for frame in frames
    ]
    assert 0 <= np.median(errors_ms) < 20


def test_a_missing_v4l2_device_is_named_and_waited_for():
    with watching("/dev/video-absent") as (camera, _):
        assert "cannot read /dev/video-absent: No such file" in until(lambda: camera.problem)


def test_a_cameras_password_stays_out_of_bags():
    rig = Rig(cameras={"ego": {"source": "rtsp://lab:p@ss?@cam.local/live?key=secret"}})
    assert rig.public()["cameras"]["ego"]["source"] == "rtsp://cam.local/live"
