"""`gaze-teach vive-bridge` on the real `openvr` binding and real OpenGL, over C stand-ins."""

import csv
import math
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.video import decode_jpeg, encode_jpeg
from support.commands import Running
from support.headset import Viewer, grey
from support.waiting import PATIENCE_S, until

openvr = pytest.importorskip("openvr", reason="it needs the `bridge` extra")

SOURCES = Path(__file__).parents[1] / "support/stand_ins"
GL_RGBA8, VREVENT_QUIT = 0x8058, 700
NOT_ON_WINDOWS = ["rclpy", "gaze_teach_ros.msg", "torch", "mujoco", "fcntl", "termios"]
BRIDGE = f"""import sys; sys.modules.update(dict.fromkeys({NOT_ON_WINDOWS}))
from gaze_teach_ros.cli.main import main; main()"""
CLOSED, AHEAD = [8, 0, 0, 0, 0, 0, 0, -1], [31, 0, 0, 0, 0, 0, 1, 3.5]


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    """The built stand-ins' folder, and an X display."""
    if not (shutil.which("Xvfb") and shutil.which("cc")):
        pytest.skip("it needs Xvfb and a C compiler")
    folder = tmp_path_factory.mktemp("runtime")
    (folder / "bin/linux64").mkdir(parents=True)
    tables = (openvr.IVRSystem_FnTable, openvr.IVROverlay_FnTable, openvr.IVRTrackedCamera_FnTable)
    slots = [f"#define {f[0]} {n}\n" for table in tables for n, f in enumerate(table._fields_)]
    (folder / "slots.h").write_text("".join(slots))
    for source, built in (("vrclient", "bin/linux64/vrclient.so"), ("sranipal", "libSRanipal.so")):
        options = ["-shared", "-fPIC", "-pthread", "-I", folder, "-o", folder / built]
        subprocess.run(["cc", SOURCES / f"{source}.c", *options, "-ldl"], check=True)
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield folder, f":{server.stdout.readline().strip()}"
        server.terminate()


class Headset(Running):
    def __init__(self, runtime, folder, *options, environment=(), **settings):
        self.folder, self._rows = folder, 0
        (folder / "eyes").touch()
        (folder / "log").touch()
        self.set(**settings)
        paths = {"VR_OVERRIDE": runtime[0], "VR_CONFIG_PATH": folder, "VR_LOG_PATH": folder}
        variables = paths | {"STAND_IN": folder, "DISPLAY": runtime[1]} | dict(environment)
        command = [sys.executable, "-c", BRIDGE, "vive-bridge", "--sranipal", runtime[0]]
        super().__init__([*command, "--port", 0, *options], env=os.environ | variables, cwd=folder)

    @property
    def port(self):
        self.expect("Listening")
        return int(re.search(r"port (\d+)", self.output)[1])

    def set(self, **settings):
        for name, value in settings.items():
            (self.folder / name).write_text(str(value))

    def log(self, kind):
        rows = [line.split() for line in (self.folder / "log").read_text().splitlines()]
        return [[float(word) for word in row[1:]] for row in rows if row[:1] == [kind]]

    def seen(self):
        """RGBA, top row first. OpenGL keeps the bottom row first."""
        data = (self.folder / "texture").read_bytes()
        return np.frombuffer(data, np.uint8, offset=8).reshape(*np.frombuffer(data, "i4", 2), 4)[
            ::-1
        ]

    def play(self, *rows):
        with (self.folder / "eyes").open("a") as file:
            file.writelines(" ".join(map(str, row)) + "\n" for row in rows)

    def look(self, viewer, left=CLOSED, right=CLOSED, combined=CLOSED):
        self._rows += 1
        self.play([self._rows, time.monotonic_ns() // 10**6 % 2**31, *left, *right, *combined])
        until(lambda: viewer.samples and viewer.samples[-1].eyes.frame_sequence == self._rows)
        return viewer.samples[-1].gaze


def test_2000_frames_go_through_one_rgba_texture(runtime, tmp_path):
    levels = [100 + number % 100 for number in range(2000)]
    with (
        Headset(runtime, tmp_path, no_dump=1) as headset,
        Viewer(headset.port, stall_s=5) as viewer,
    ):
        viewer.display(grey(0))
        until(lambda: headset.log("texture")[-1][3] == 0)
        for number, level in enumerate(levels):
            viewer.relay.offer(number, grey(level))
            deadline_s = time.monotonic() + PATIENCE_S
            while viewer.shown[-1][0].capture_ns != number:
                assert time.monotonic() < deadline_s, headset.output
                time.sleep(0.0002)
        headset.set(event=VREVENT_QUIT)
        assert headset.wait() == 0
    textures = headset.log("texture")
    assert [red for *_, red in textures if red >= 100] == levels
    assert {tuple(row[:3]) for row in textures} == {(1, openvr.TextureType_OpenGL, GL_RGBA8)}
    assert headset.log("acknowledged")
    assert "SteamVR has quit." in headset.output


def test_a_ray_at_what_the_wearer_sees_lands_on_that_pixel(runtime, tmp_path):
    dots_px = {0: (101, 57), 1: (590, 140), 2: (222, 333)}  # red, green, blue
    picture = np.zeros((360, 640, 3), np.uint8)
    for channel, (x, y) in dots_px.items():
        picture[y - 6 : y + 6, x - 6 : x + 6, 2 - channel] = 255
    with (
        Headset(runtime, tmp_path) as headset,
        Viewer(headset.port, fov_deg=80, distance_m=1.5, stall_s=5) as viewer,
        viewer.filming(encode_jpeg(picture, 100)),
    ):
        seen, (width_m,), (device, *pose) = (
            headset.seen(),
            headset.log("width")[-1],
            headset.log("pose")[-1],
        )
        assert (device, width_m) == (0, pytest.approx(3 * math.tan(math.radians(40))))
        errors_px = []
        for channel, dot_px in dots_px.items():
            row, column = np.argwhere(seen[..., channel] > 128).mean(axis=0) + 0.5
            on_overlay_m = np.array([column - 320, 180 - row, 0]) * width_m / 640
            point_mm = np.reshape(pose, (3, 4)) @ [*on_overlay_m, 1] * [-1000, 1000, -1000]

            def eye(*origin_mm, point_mm=point_mm):
                ray = point_mm - origin_mm
                return [31, *origin_mm, *ray / np.linalg.norm(ray), 3.5]

            left, right = eye(38, 2, -38), eye(-31, 1, -36)
            for eyes in ((left, right), (CLOSED, right), (AHEAD, AHEAD, eye(3, 1, -37))):
                gaze = headset.look(viewer, *eyes)
                errors_px.append(math.dist((gaze.x, gaze.y), dot_px))
        print(f"largest error {max(errors_px):.3f} px")
        assert all(error_px < 1 for error_px in errors_px)


def test_a_real_recording_gives_every_sample_with_its_blinks(runtime, tmp_path, data_dir):
    def eye(row, side):
        origin = (row[f"gaze_origin_{side}.{axis}(mm)"] for axis in "xyz")
        direction = (row[f"gaze_direct_{side}.{axis}"] for axis in "xyz")
        return [row[f"eye_valid_{side}"], *origin, *direction, row[f"pupil_diameter_{side}(mm)"]]

    rows = [
        row
        for path in sorted((data_dir / "vive").glob("*.csv"))
        for row in csv.DictReader(path.read_text().splitlines(), delimiter=";")
    ]
    with (
        Headset(runtime, tmp_path, no_dump=1) as headset,
        Viewer(headset.port, stall_s=5) as viewer,
        viewer.filming(grey(90)),
    ):
        headset.play(
            *([r["frame"], r["time_stamp(ms)"], *eye(r, "L"), *eye(r, "R"), *CLOSED] for r in rows)
        )
        until(lambda: len(viewer.samples) >= len(rows))
    gaze = [sample.gaze for sample in viewer.samples]
    blinks = ["31" not in (row["eye_valid_L"], row["eye_valid_R"]) for row in rows]
    print(f"{len(gaze)} samples, {sum(blinks)} in blinks")
    assert [s.eyes.frame_sequence for s in viewer.samples] == [int(row["frame"]) for row in rows]
    assert [not sample.valid for sample in gaze] == blinks
    assert any(blinks)
    assert [s.device_time_ns // 10**6 for s in gaze] == [int(r["time_stamp(ms)"]) for r in rows]
    assert min(np.diff([sample.stamp_ns for sample in gaze])) > 0


def test_the_front_camera_shows_one_opaque_lens_and_a_notice_when_it_freezes(runtime, tmp_path):
    with Headset(runtime, tmp_path) as headset, Viewer(headset.port, "front", None) as viewer:
        shown, jpeg = until(lambda: viewer.shown)[-1]
        seen = until(lambda: (now := headset.seen())[0, 0, 0] == 255 and [now])[0]
        assert (seen[:120] == (255, 0, 0, 255)).all()
        assert (seen[120:] == (0, 255, 0, 255)).all()
        assert np.abs(decode_jpeg(jpeg)[..., ::-1] - seen[..., :3].astype(int)).mean() < 3
        assert (shown.size_px, shown.placement.fov_deg) == ((320, 240), pytest.approx(90))

        headset.set(frozen=1)
        viewer.says("headset", "the front camera is frozen")
        headset.expect("Problem: the front camera is frozen")
        notice = until(lambda: (now := headset.seen())[0, 0, 0] != 255 and [now])[0]
        assert cv2.connectedComponents((notice[..., 0] > 150).astype("u1"))[0] > 10  # letters
        until(lambda: not headset.look(viewer, AHEAD).valid)
        until(lambda: len(headset.log("acquire")) > 1)
        headset.set(frozen=0)
        until(lambda: headset.look(viewer, AHEAD).valid)


def test_ready_means_an_eye_was_seen_and_dead_gaze_is_restarted(runtime, tmp_path):
    with (
        Headset(runtime, tmp_path, no_camera=1) as headset,
        Viewer(headset.port, "front") as viewer,
    ):
        viewer.says("headset", "enable it in SteamVR's settings")
        viewer.relay.change_view(front_camera=False)
        with viewer.filming(grey(90)):
            headset.look(viewer)
            until(lambda: headset.look(viewer) and "no eye has" in viewer.relay.health()[0].message)
            assert "Ready" not in headset.output
            until(lambda: headset.look(viewer, AHEAD) and "Ready" in headset.output)

            releases = len(headset.log("Release"))
            viewer.says("gaze", "check the link box")
            until(lambda: len(headset.log("Initial")) > releases + 1)
            assert headset.log("Release")[releases] == [2]
            until(lambda: headset.look(viewer, AHEAD).valid)


def test_the_overlay_makes_way_for_the_calibration(runtime, tmp_path):
    with (
        Headset(runtime, tmp_path, calibrating=1) as headset,
        Viewer(headset.port) as viewer,
        viewer.filming(grey(90)),
    ):
        calibration = threading.Thread(target=viewer.relay.calibrate)
        calibration.start()
        until(lambda: headset.log("hide"))
        headset.set(calibrating=0)
        calibration.join()
        until(lambda: len(headset.log("show")) == 2)
        headset.set(calibration_code=-1)
        with pytest.raises(GazeTeachError, match="seat the headset firmly"):
            viewer.relay.calibrate()


@pytest.mark.parametrize(
    ("faults", "options", "words"),
    [
        ({"environment": {"VR_OVERRIDE": ""}}, [], "SteamVR does not start"),
        ({"init_error": 108}, [], "SteamVR finds no headset"),
        ({"environment": {"DISPLAY": ""}}, [], "no OpenGL here"),
        ({}, ["--sranipal", "."], "give --sranipal the SDK's folder"),
        ({"initial_code": -3}, [], "start sr_runtime.exe"),
        ({"initial_code": 1035, "initial_s": 1}, [], "(code 1035): its licence agreement has not"),
        ({"other_headset": 1}, [], "finds no eye tracker"),
    ],
)
def test_a_start_that_fails_names_the_cause_and_the_cure(runtime, tmp_path, faults, options, words):
    with Headset(runtime, tmp_path, *options, **faults) as headset:
        assert headset.wait() == 1
    assert headset.lines[-1].startswith("gaze-teach: ")
    assert words in headset.lines[-1]
    assert "Traceback" not in headset.output


def test_a_library_that_crashes_has_had_its_version_logged(runtime, tmp_path):
    with Headset(runtime, tmp_path, crash=1) as headset:
        assert headset.wait() < 0
    assert "SRanipal 1.3.2.0" in headset.lines[-1]


def test_the_bridge_makes_a_private_secret_and_refuses_any_other(runtime, tmp_path):
    (tmp_path / "wrong.txt").write_text("a secret of another lab")
    with Headset(runtime, tmp_path, "--secret-file", "secret.txt") as headset:
        with Viewer(headset.port, secret_file=tmp_path / "wrong.txt") as viewer:
            headset.expect("Refused 127.0.0.1: its secret is wrong.")
            with pytest.raises(GazeTeachError, match="the bridge has a different secret"):
                until(viewer.relay.check)
        with Viewer(headset.port, secret_file=tmp_path / "secret.txt") as viewer:
            viewer.display(grey(90))
    assert (tmp_path / "secret.txt").stat().st_mode & 0o077 == 0
    assert (tmp_path / "secret.txt").read_text().strip() not in headset.output
