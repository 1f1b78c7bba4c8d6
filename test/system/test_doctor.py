"""`gaze-teach doctor`, against emulators and against nothing."""

import base64
import contextlib
import json
import os
import socket

import pytest

from gaze_teach_ros.bringup import domain
from gaze_teach_ros.bringup.graph import Process
from gaze_teach_ros.devices.pedal_finder import Pressed, await_press
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.sim.glasses3.pattern import PatternSource
from gaze_teach_ros.sim.glasses3.unit import Glasses3Unit
from gaze_teach_ros.sim.pedal import KEY_B, FifoPedal
from support.commands import Running, gaze_teach, start


def examine(tmp_path, rig, *arguments):
    (tmp_path / "rig.yaml").write_text(json.dumps(rig))
    result = gaze_teach("doctor", *arguments, "--rig", "rig.yaml", "--json", cwd=tmp_path)
    report = json.loads(result.stdout)
    assert result.returncode == (not report["ok"])
    assert not (tmp_path / "bags").exists()
    return {each["name"]: f"{each['level']}: {each['message']}" for each in report["checks"]}


def test_a_working_rig_is_ready_and_is_left_as_it_was(tmp_path, own_domain):
    os.mkfifo(tmp_path / "pedal")
    environment = domain.environment(own_domain, simulated=True)
    with contextlib.ExitStack() as held:
        unit = held.enter_context(contextlib.closing(Glasses3Unit(PatternSource(), card=tmp_path)))
        foot = held.enter_context(contextlib.closing(FifoPedal(tmp_path / "pedal")))
        held.enter_context(Running(Process("", "sim.aloha.xs_sdk", {}).command(), env=environment))
        glasses = {"address": "127.0.0.1", "api_port": unit.api_port, "rtsp_port": unit.rtsp_port}
        (tmp_path / "rig.yaml").write_text(json.dumps({"glasses": glasses}))
        before = dict(unit.api.properties)
        options = (
            "--rig",
            "rig.yaml",
            "--pedal",
            tmp_path / "pedal",
            "--press",
            "--capture",
            "raw",
        )
        with start("doctor", "leader", *options, cwd=tmp_path) as doctor:
            doctor.expect("Press the pedal.")
            foot.step()
            doctor.expect("tap the pedal")
            foot.write(b"as it came")
            assert doctor.wait() == 0, doctor.output
        assert unit.api.properties == before
    passed = {line.split()[1] for line in doctor.lines if line.startswith("ok")}
    assert passed >= {"disk", "pages", "GL", "battery", "stream", "leader_left", "leader_right"}
    assert f"sends key {KEY_B}" in doctor.output

    def captured(name, sender):
        pieces = map(json.loads, (tmp_path / f"raw/{name}.jsonl").read_text().splitlines())
        return b"".join(base64.b64decode(p["base64"]) for p in pieces if p["from"] == sender)

    assert captured("pedal", str(tmp_path / "pedal")).endswith(b"as it came")
    assert b"101 Switching Protocols" in captured("glasses3-api", "device")
    assert b"PLAY rtsp://" in captured("glasses3-rtsp", "host")
    assert captured("glasses3-rtsp", "device").count(b"gaze2d") > 50
    counts = json.loads(gaze_teach("inspect", tmp_path / "raw/topics", "--json").stdout)["topics"]
    assert counts["/leader_left/joint_states"] > 50


def test_every_failure_is_found_at_once_with_its_cure(tmp_path, own_domain):
    with socket.create_server(("127.0.0.1", 0)) as taken, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed_port = deaf.getsockname()[1]
        rig = {
            "glasses": {"address": "127.0.0.1", "api_port": closed_port},
            "headset": {"address": "127.0.0.1", "port": closed_port},
            "cameras": {"cam_high": {"source": "gone.mp4"}, "cam_low": {"topic": "/low"}},
            "pedal": {"device": "gone"},
            "recorder": {"min_free_mb": 10**12},
        }
        study = "extends: embodiment\nname: all\ndevices:\n  a: {embodiment: leader_follower}\n"
        (tmp_path / "all.yaml").write_text(study + "  b: {tracker: vive, view: ego}\n")
        found = examine(tmp_path, rig, "--study", "all.yaml", "--port", taken.getsockname()[1])
    cures = {
        "disk": "free some space",
        "pages": "another --port",
        "pedal": "plug it in",
        "glasses": "switch them on",
        "headset": "start `gaze-teach vive-bridge`",
        "cam_high": "check the cable",
        "cam_low": "start its driver",
        "follower_right": "start its xs_sdk node",
    }
    for name, cure in cures.items():
        assert found[name].startswith("error") and cure in found[name], found


def test_a_bad_rig_file_is_a_finding(tmp_path):
    found = examine(tmp_path, {"pedal": {"devise": "auto"}}, "wearable")
    assert list(found) == ["configuration"]
    assert "devise" in found["configuration"]


def test_a_press_names_a_pedal_that_we_do_not_know(tmp_path):
    (tmp_path / "dev/input").mkdir(parents=True)
    devices = []
    for node, name, product in (("event0", "Keyboard", "0001"), ("event7", "Treadle", "beef")):
        entry = tmp_path / "sys/class/input" / node / "device"
        (entry / "id").mkdir(parents=True)
        for file, text in (("name", name), ("id/vendor", "1234"), ("id/product", product)):
            (entry / file).write_text(text + "\n")
        os.mkfifo(tmp_path / "dev/input" / node)
        devices.append(FifoPedal(tmp_path / "dev/input" / node))
    assert await_press([], 60, devices[1].step, tmp_path) == Pressed("Treadle", "1234:beef", KEY_B)
    with pytest.raises(GazeTeachError, match="no press was seen"):
        await_press([], 0.05, lambda: None, tmp_path)
    for device in devices:
        device.close()
