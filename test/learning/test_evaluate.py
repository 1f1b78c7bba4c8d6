"""`gaze-teach evaluate`, and what is refused before any policy runs."""

import contextlib
import json
from collections import Counter

import av
import pandas as pd
import pytest

pytest.importorskip("torch", reason="needs the learn extra")

from gaze_teach_ros.bringup.policy import open_evaluation
from gaze_teach_ros.bringup.request import PolicyRequest
from gaze_teach_ros.control.arms import GRIPPER_PRESETS
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.entrants import enter
from gaze_teach_ros.sim.aloha import judge
from gaze_teach_ros.sim.aloha.operator import follow
from gaze_teach_ros.sim.aloha.world import World
from gaze_teach_ros.study.evaluation import Evaluation, EvaluationFolder, load_protocol
from support.commands import gaze_teach, one_line
from support.untrained import write_gaze_model, write_policy


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    write_gaze_model(folder / "eyes.safetensors")
    for name, changes in {
        "pick": {},
        "=<b>nan": {"spoil": True, "recipe": "gaze"},
        "focus": {"recipe": "focus", "gaze_models": ["eyes.safetensors"]},
        "blind": {"recipe": "focus", "gaze_models": ["lost.safetensors"]},
        "place": {"phase": "place"},
        "simulated": {"simulated": True},
        "wrist": {"cameras": ["cam_wrist"]},
        "right": {"sides": ["right"]},
        "old": {"gripper": GRIPPER_PRESETS["aloha1"].follower},
    }.items():
        write_policy(folder / f"{name}.safetensors", **changes)
    (folder / "rig.yaml").write_text("arms: {sides: left}")
    return folder


def test_an_evaluation_resumes_repeats_and_is_reported(models, tmp_path):
    (tmp_path / "short.yaml").write_text("tasks: {pick: {time_limit_s: 0.5}}\nenvironments: OOD")
    paths = [models / f"{name}.safetensors" for name in ("focus", "pick", "=<b>nan")]
    out = tmp_path / "out"
    command = [
        "evaluate",
        *paths,
        "--out",
        out,
        "--layouts",
        2,
        "--protocol",
        tmp_path / "short.yaml",
    ]
    first = gaze_teach(*command, "--json")
    rows = json.loads(first.stdout)
    assert [(r["policy"], r["against"]) for r in rows] == [
        ("pick", None),
        ("focus", "pick"),
        ("=<b>nan", "pick"),
    ]
    assert {(r["environment"], r["successes"], r["trials"], r["simulated"]) for r in rows} == {
        ("ood", 0, 2, True)
    }
    journal = EvaluationFolder(out).journal()
    causes = Counter(event.text for event in journal.events)
    assert causes == {"time limit": 4, "the policy's actions are not numbers": 2}
    page = (out / "report/report.html").read_text()
    assert "=&lt;b&gt;nan" in page and "<b>nan" not in page and "SIMULATED" in page
    assert "'=<b>nan" in set(pd.read_csv(out / "report/rollouts.csv")["policy"])
    with av.open(out / "first_layout.mp4") as video:
        assert next(video.decode(video=0)).width == 3 * 400

    whole = journal.path.read_bytes()
    journal.path.write_bytes(whole[:-30])  # as after a crash
    assert "1 rollouts in" in gaze_teach(*command, "--no-video").stdout
    assert journal.path.read_bytes() == whole
    assert "other rules, and is kept" in one_line(gaze_teach(*command, "--first-layout", 9))


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"checkpoint": ""}, "name a policy"),
        ({"checkpoint": "eyes"}, "holds a 'gaze' model"),
        ({"checkpoint": "simulated"}, "learnt from simulated demonstrations"),
        ({"checkpoint": "wrist"}, "needs the camera cam_wrist"),
        ({"checkpoint": "right"}, "needs the right arm"),
        ({"checkpoint": "old"}, "another gripper"),
        ({"checkpoint": "blind"}, "needs live gaze: put lost.safetensors beside it"),
        ({"checkpoint": "pick, pick"}, "the same name"),
        ({"checkpoint": "place", "then": "pick"}, "only a pick hands over to a place"),
        ({"checkpoint": "pick,focus", "then": "place"}, "one --then for each"),
        ({"checkpoint": "pick", "pedal": "Keyboard"}, "needs a foot pedal"),
        ({"checkpoint": "pick", "environments": "id,messy"}, "'id' or 'ood'"),
    ],
)
def test_what_does_not_fit_is_refused_and_leaves_nothing(models, tmp_path, request_, cause):
    for key in {"checkpoint", "then"} & set(request_):
        names = filter(None, request_[key].split(","))
        request_[key] = ", ".join(str(models / f"{name.strip()}.safetensors") for name in names)
    request = PolicyRequest(out=tmp_path / "out", rig=models / "rig.yaml", **request_)
    with pytest.raises(GazeTeachError, match=cause), contextlib.ExitStack() as held:
        open_evaluation(request, held)
    assert not (tmp_path / "out").exists()


def test_options_of_the_other_kind_of_run_are_not_ignored():
    assert "--participant goes with a study" in one_line(
        gaze_teach("run", "policy", "--participant", "P")
    )
    assert "--layouts goes only with" in one_line(gaze_teach("run", "umi", "--sim", "--layouts", 3))


def test_every_policy_meets_every_layout_in_an_order_that_cannot_be_guessed(models):
    entrants = enter([models / f"{name}.safetensors" for name in ("pick", "focus", "right")])
    assert len({entrant.stages[0].gaze for entrant in entrants}) == 1  # or its map would tell
    protocol = load_protocol(layouts=300)
    plans = [
        Evaluation(rig="real", seed=s, protocol=protocol, entrants=entrants).rollouts
        for s in (1, 2)
    ]
    assert plans[0] != plans[1]
    assert (
        len({(r.layout, r.environment, r.entrant.name) for r in plans[0]}) == len(plans[0]) == 1800
    )
    tables = [plans[0][n : n + 3] for n in range(0, 1800, 3)]
    assert all(len({(r.layout, r.environment) for r in table}) == 1 for table in tables)
    orders = Counter(tuple(r.entrant.name for r in table) for table in tables)
    assert len(orders) == 6 and min(orders.values()) > 70


def test_the_rules_are_met_by_the_scripted_operator_and_only_at_the_right_time():
    world, objects = World(), ("pink_fork", "green_cup")
    world.reset(judge.layout_seed(777))
    plan, grasped_s = judge.scripted_grasp(777, *objects, "left")
    first_s = {}
    for t_s, _ in follow(world, plan, 0.04):
        for phase in {"pick", "place"} - set(first_s):
            if judge.has_succeeded(world, phase, *objects):
                first_s[phase] = t_s
    assert grasped_s < first_s["pick"] < grasped_s + 2
    assert first_s["place"] == pytest.approx(plan.timeline.release_s, abs=0.3)
