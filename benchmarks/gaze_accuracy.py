"""How well the small GLC predicts SIMULATED gaze, and where it looks in the robot's cameras.

It simulates 40 episodes on each device, trains on them, and scores against other people's
episodes and against the simulator's truth in 40 demonstrations. Tuning used seed 1 and the pick.
With --work, what is there is kept and a second run resumes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from gaze_teach_ros import topics
from gaze_teach_ros.experiments.simulated_demonstrations import load_camera_truth
from gaze_teach_ros.experiments.simulated_study import load_truth
from gaze_teach_ros.learning.attempts import Selection, find_attempts

DEVICES = ("wearable", "umi", "leader", "leader_follower")
CAMERAS = ("cam_high", "cam_low")


def gaze_teach(*arguments: object) -> None:
    command = [sys.executable, "-c", "from gaze_teach_ros.cli.main import main; main()"]
    subprocess.run([*command, *map(str, arguments)], stdout=sys.stderr, check=True)


def simulated(out: Path, device: str, people: int, trials: int, seed: int) -> Path:
    if not out.exists():
        options = ["--participants", people, "--trials", trials, "--seed", seed, "--width", 480]
        gaze_teach("simulate", "--study=demonstrations", "--device", device, *options, "--out", out)
    return out


def score(checkpoint: Path, unseen: Path | None, demonstrations: Path) -> dict:
    from gaze_teach_ros.learning.glc import accuracy, clips, fit
    from gaze_teach_ros.learning.glc.predictor import GazePredictor

    predictor = GazePredictor.load(checkpoint).quickened()
    told = predictor.description
    selection = Selection(phase=told.selection.phase)

    def against(footage, pace, points_of, wanted_of):
        offsets = [
            accuracy.offsets_px(points_of(each, pace), wanted_of(each), each.frames.source_size_px)
            for each in footage
        ]
        return {k: round(v, 3) for k, v in asdict(accuracy.summarise(offsets)).items()}

    def predicted(each, pace):
        return predictor.label(each, pace, each.span).points_px

    def cue(each, camera=""):
        bag, frames = each.attempt.bag, each.frames
        truth = load_camera_truth(bag, camera) if camera else load_truth(bag)
        labels = accuracy.cue_labels(truth, None)
        return labels.at(frames.stamps_ns[each.span], frames.source_size_px)

    def gaze(each):
        return each.gaze_px[each.span]

    results = {}
    if unseen:
        episodes, _ = fit.gaze_episodes(unseen, selection, told.network, 1.0)
        results["gaze"] = against(episodes, told.pace, predicted, gaze)
        results["cue"] = against(episodes, told.pace, predicted, cue)
        results["true_cue_to_gaze"] = against(episodes, None, lambda each, _: cue(each), gaze)
    attempts = find_attempts(demonstrations, selection).attempts
    for camera in CAMERAS:
        topic = topics.camera(camera)
        footage = [clips.load_footage(a, topic, selection.phase, told.network) for a in attempts]
        pace = clips.measure_pace(footage, told.sampling, told.network.frames)
        results[camera] = against(footage, pace, predicted, lambda each, c=camera: cue(each, c))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--work", type=Path)
    every = [f"{device}.pick" for device in DEVICES] + ["wearable.place"]
    parser.add_argument("--models", nargs="+", default=every, metavar="DEVICE.PHASE")
    options = parser.parse_args()
    if find_spec("torch") is None:
        print(json.dumps({"skipped": "no torch: install the `learn` extra"}))
        return
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        if not (work / "demonstrations").exists():
            gaze_teach("simulate-demos", "--out", work / "demonstrations")
        for name in options.models:
            device, phase = name.split(".")
            study, out = simulated(work / device, device, 8, 5, 0), work / f"{name}.safetensors"
            gaze_teach("train-gaze", study, "--device", device, "--phase", phase, "--out", out)
            unseen = (
                simulated(work / "unseen", device, 10, 2, 1000) if device == "wearable" else None
            )
            results[name] = score(out, unseen, work / "demonstrations")
    print(json.dumps(results))


if __name__ == "__main__":
    main()
