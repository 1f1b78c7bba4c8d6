"""The plan, resuming and the tables, with no torch; then one tiny replication, killed midway."""

import functools
import itertools
import os
import signal
from importlib.util import find_spec
from pathlib import Path

import av
import pandas as pd
import pytest
from scipy import stats

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.experiments.replication import design, table
from gaze_teach_ros.experiments.replication.results import write_results
from gaze_teach_ros.experiments.replication.steps import Plan
from gaze_teach_ros.experiments.replication.workers import Step, done, run_steps
from gaze_teach_ros.learning.glc.preset import load_preset
from gaze_teach_ros.learning.policy_settings import load_policy_preset
from support.commands import gaze_teach, one_line, start

CONDITIONS = design.Conditions(
    seed=100,
    episodes=40,
    demonstrations=40,
    layouts=50,
    first_layout=1,
    policy=load_policy_preset("small"),
    gaze_model=load_preset("small"),
)
COLUMNS = ["task", "environment", "recipe", "device", "seed", "successes", "trials"]


def test_the_headline_has_every_seed_and_comes_first():
    cells = design.cells(3)
    headline = {(cell.task, cell.recipe, cell.seed) for cell in cells[:15]}
    recipes = ("baseline", "pixmix", "centre", "gaze", "focus")
    assert headline == set(itertools.product(["pick"], recipes, (1, 2, 3)))
    assert len(set(cells)) == 28 and {cell.seed for cell in cells[15:]} == {1}
    assert [cell.device for cell in cells[-6:]] == ["umi", "leader", "leader_follower"] * 2


def test_recipes_differ_in_nothing_else_and_only_what_is_needed_is_planned():
    steps = Plan(CONDITIONS, print).steps(design.cells(1, ["pick"], devices=["umi"]))
    names = [step.name for step in steps]
    for place, step in enumerate(steps):
        assert names.count(step.name) == 1 and all(n.name in names[:place] for n in step.needs)
    assert [name for name in names if "collect" in name] == ["collect-umi"]
    trainings = [step.text.split()[3:] for step in steps if "train-policy" in step.text]
    options = pd.DataFrame(dict(zip(w[::2], w[1::2], strict=True)) for w in trainings)
    assert sorted(options["--recipe"]) == sorted(design.RECIPES)
    assert set(options.columns[options.nunique(dropna=False) > 1]) == {
        *("--recipe", "--labels", "--out")
    }
    assert not any("disturbed" in step.text for step in steps)


def test_a_folder_keeps_its_conditions_and_another_folder_is_left_alone(tmp_path):
    design.freeze(tmp_path, CONDITIONS)
    design.freeze(tmp_path, CONDITIONS)
    assert load_policy_preset(str(tmp_path / design.POLICY_PRESET)) == CONDITIONS.policy
    assert load_preset(str(tmp_path / design.GAZE_PRESET)) == CONDITIONS.gaze_model
    shorter = CONDITIONS.model_copy(update={"policy": load_policy_preset("small", steps=5)})
    with pytest.raises(GazeTeachError, match="differs in policy"):
        design.freeze(tmp_path, shorter)
    (tmp_path / "replication.yaml").unlink()
    with pytest.raises(GazeTeachError, match="not empty, and is kept"):
        design.freeze(tmp_path, CONDITIONS)


def test_a_failed_step_is_named_and_only_the_rest_run_again(tmp_path):
    first = Step("first", "a", Path("a").mkdir)
    second = Step("second", "b", functools.partial(os.rename, "absent", "a/b"), (first,))
    with pytest.raises(GazeTeachError, match=r"^second: .*absent"):
        list(run_steps(tmp_path, [second, first]))
    (tmp_path / "absent").touch()
    assert [step.name for step, _ in run_steps(tmp_path, [first, second])] == ["second"] * 2
    assert done(tmp_path, second) and not done(tmp_path, Step("second", "changed", print))


def test_seeds_are_pooled_and_a_layout_counts_once_in_the_paired_test(tmp_path):
    wins = {("baseline", "none"): (2, 3), ("gaze", "wearable"): (9, 8), ("gaze", "umi"): (3,)}
    rows = [
        ("pick", environment, *method, seed, layout, layout < count)
        for environment, (method, counts) in itertools.product(("id", "ood"), wins.items())
        for seed, count in enumerate(counts, 1)
        for layout in range(10)
    ]
    write_results(tmp_path, pd.DataFrame(rows, columns=[*COLUMNS[:5], "layout", "success"]))
    counts = pd.read_csv(tmp_path / "table5.csv")
    assert list(counts) == COLUMNS and counts["successes"].tolist() == [2, 3, 9, 8, 3] * 2
    _, wearable, umi = pd.read_csv(tmp_path / "tests.csv").iloc[3:].itertuples()
    assert (wearable.ci95_low, wearable.ci95_high) == pytest.approx((0.640, 0.948), abs=1e-3)
    assert wearable.p_holm == pytest.approx(4 * stats.fisher_exact([[17, 3], [5, 15]]).pvalue)
    assert (wearable.p_paired, umi.p_paired_gaze) == pytest.approx((2 / 2**7, 2 / 2**6))
    text = (tmp_path / "table5.md").read_text()
    assert "SIMULATED" in text and "| gaze, Wearable | 9 8 | 17/20 | 85.0 | 64 to 95 |" in text


@pytest.mark.skipif(not find_spec("torch"), reason="needs the learn extra")
def test_a_tiny_replication_goes_on_after_a_kill(tmp_path):
    words = ["replicate", "--out", tmp_path, "--task", "pick", "--device", "wearable", "--jobs", 1]
    words += ["--recipe", "focus", "--seeds", 1, "--layouts", 1, "--first-layout", 501]
    words += ["--episodes", 2, "--demonstrations", 1, "--steps", 2, "--gaze-steps", 2]
    with start(*words) as killed:
        killed.expect("collect-wearable took")
        assert "another run is using" in one_line(gaze_teach(*words))
        killed.signal_all(signal.SIGKILL)
    (tmp_path / "demonstrations/cut_short").mkdir(parents=True, exist_ok=True)
    resumed = gaze_teach(*words)
    assert resumed.returncode == 0, resumed.stderr
    assert "collect-wearable" not in resumed.stderr and "SIMULATED" in resumed.stdout
    rollouts = table.read_rollouts(tmp_path, design.cells(1, ["pick"], ["focus"]))
    assert rollouts[["environment", "layout"]].values.tolist() == [["id", 501], ["ood", 501]]
    assert pd.read_csv(tmp_path / "table5.csv")["trials"].tolist() == [1, 1]
    with av.open(str(tmp_path / "videos/pick-layout501.mp4")) as video:
        assert next(video.decode(video=0)).width == 400
