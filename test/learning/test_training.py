import csv
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

torch = pytest.importorskip("torch", reason="learning needs the `learn` extra")

from gaze_teach_ros.analysis.withdrawal import _trained_on  # noqa: E402
from gaze_teach_ros.errors import GazeTeachError  # noqa: E402
from gaze_teach_ros.learning import checkpoint, training  # noqa: E402
from gaze_teach_ros.learning.batches import batches  # noqa: E402
from gaze_teach_ros.learning.checkpoint import load_checkpoint, save_checkpoint  # noqa: E402
from gaze_teach_ros.learning.muon import Muon  # noqa: E402
from gaze_teach_ros.learning.team import choose_device  # noqa: E402
from support import toy_training  # noqa: E402
from support.toy_training import Pictures, squared_error, toy_job  # noqa: E402

CPU = torch.device("cpu")
ALONE = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo"}


def train(job, out, **options):
    return training.train(job, out, on="cpu", **options)


@pytest.fixture(autouse=True)
def no_curves(request, monkeypatch):
    """Drawing them takes longer than training the toy."""
    if "curves" not in request.node.name:
        monkeypatch.setattr(training, "write_curves", lambda *_: None)


@pytest.fixture
def trained(tmp_path):
    train(toy_job(steps=3), path := tmp_path / "toy.safetensors")
    return path


def test_it_learns_and_draws_its_curves(tmp_path):
    job = toy_job(0.0, steps=150, validations=2)
    train(job, tmp_path / "toy.safetensors")
    with (tmp_path / "toy.loss.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["validation_loss"]]
    assert [row["step"] for row in rows] == ["75", "150"]
    (held_out,) = batches(job.held_out, 0, [range(20)], CPU)
    with torch.no_grad():
        error = float(squared_error(job.model, held_out))
    assert float(rows[-1]["validation_loss"]) == pytest.approx(error, rel=1e-4)
    assert error < 0.05 * held_out["y"].var()
    assert (tmp_path / "toy.loss.png").read_bytes().startswith(b"\x89PNG")


def test_it_equals_a_plain_loop(tmp_path):
    job = toy_job(0.0, steps=12, warmup_steps=0, floor_rate=0.001)
    model = toy_job(0.0).model
    adam = torch.optim.AdamW(model.parameters(), 0.02, weight_decay=0.01)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(adam, 12, 0.001)
    mean = {}
    for step, batch in enumerate(
        batches(job.samples, 0, [range(n, n + 8) for n in range(0, 96, 8)], CPU)
    ):
        adam.zero_grad()
        squared_error(model, batch).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
        cosine.step()
        decay = 1 - step**-0.75 if step else 0
        for name, value in model.named_parameters():
            mean[name] = decay * mean.get(name, 0) + (1 - decay) * value.detach()
    weights = train(job, tmp_path / "toy.safetensors").weights
    torch.testing.assert_close(weights, model.state_dict() | mean)


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="PyTorch has Muon from version 2.9")
def test_muon_is_pytorchs_on_matrices_and_takes_kernels_too():
    torch.manual_seed(0)
    theirs = [torch.nn.Parameter(torch.zeros(size)) for size in ((6, 20), (6, 20), (20, 6))]
    ours = [torch.nn.Parameter(torch.zeros(size)) for size in ((6, 20), (6, 5, 2, 2), (20, 6))]
    rules = [torch.optim.Muon(theirs, 0.1, 0.5, adjust_lr_fn="match_rms_adamw"), Muon(ours, 0.5)]
    for group in rules[1].param_groups:
        group["lr"] = 0.1
    for _ in range(5):
        for one, other in zip(theirs, ours, strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.view_as(other).clone()
        for rule in rules:
            rule.step()
    for one, other in zip(theirs, ours, strict=True):  # theirs works in bfloat16
        assert (other.flatten(1) - one).norm() < 0.03 * one.norm()


def test_killed_and_resumed_equals_left_alone(tmp_path):
    out = tmp_path / "killed.safetensors"
    command = [sys.executable, toy_training.__file__, out, "0.2", "8"]
    assert subprocess.run(command, env=ALONE, timeout=300).returncode == -signal.SIGKILL
    (tmp_path / ".killed.safetensors.1.partial").write_text("left by a kill in mid-write")
    steps = []
    train(toy_job(), out, report=lambda status: steps.append(status.step))
    assert steps == list(range(9, 31))
    resumed, alone = load_checkpoint(out, "gaze"), train(toy_job(), tmp_path / "b.safetensors")
    torch.testing.assert_close(resumed.weights, dict(alone.weights), rtol=0, atol=0)
    assert resumed.training == alone.training and not resumed.state
    assert not list(tmp_path.glob(".*"))


def test_two_processes_equal_one_with_the_same_batch(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    out = tmp_path / "two.safetensors"
    subprocess.run([*torchrun, toy_training.__file__, out, "0"], env=ALONE, timeout=300, check=True)
    one, two = train(toy_job(0.0), tmp_path / "one.safetensors"), load_checkpoint(out, "gaze")
    torch.testing.assert_close(two.weights, dict(one.weights), rtol=0, atol=1e-5)
    assert two.training["curve"] == [pytest.approx(row, abs=1e-5) for row in one.training["curve"]]


@settings(max_examples=15)
@given(st.integers(1, 20), st.integers(0, 99), st.integers(1, 3))
def test_each_epoch_draws_each_sample_once_however_it_is_shared(count, seed, processes):
    samples = Pictures(count)
    (whole,) = batches(samples, seed, [range(3 * count)], CPU)
    assert whole["index"].view(3, -1).sort().values.tolist() == [list(range(count))] * 3
    assert len(whole["x"].unique(dim=0)) == 3 * count
    (share,) = batches(samples, seed, [range(processes - 1, 3 * count, processes)], CPU)
    assert share["x"].equal(whole["x"][processes - 1 :: processes])


def test_workers_change_nothing_and_seeds_do(tmp_path):
    first, second, third = (
        train(toy_job(steps=4, seed=seed), tmp_path / f"{n}.safetensors", workers=workers).weights
        for n, (seed, workers) in enumerate([(0, 0), (0, 1), (1, 0)])
    )
    assert first["4.weight"].equal(second["4.weight"])
    assert not first["4.weight"].equal(third["4.weight"])


def test_another_run_is_never_overwritten(trained):
    before = trained.read_bytes()
    with pytest.raises(GazeTeachError, match="differs in seed, and is kept"):
        train(toy_job(steps=3, seed=1), trained)
    with pytest.raises(GazeTeachError, match="differs in data"):
        train(replace(toy_job(steps=3), data=["another episode"]), trained)
    train(toy_job(steps=3), trained, report=pytest.fail)
    assert trained.read_bytes() == before


def test_a_failed_write_keeps_the_last_checkpoint(trained, monkeypatch):
    def half_written(tensors, path, metadata):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    kept = load_checkpoint(trained, "gaze")
    monkeypatch.setattr(checkpoint, "save_file", half_written)
    with pytest.raises(OSError, match="No space"):
        save_checkpoint(trained, replace(kept, participants=[]))
    assert load_checkpoint(trained, "gaze").participants == ["P01", "P02"]
    assert _trained_on(trained) == {"p01", "p02"}


def test_any_damage_gets_one_line(trained):
    whole = trained.read_bytes()

    @settings(max_examples=60)
    @given(st.integers(0, len(whole) - 1), st.booleans())
    def check(place, cut):
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        trained.write_bytes(whole[:place] if cut else flipped)
        with pytest.raises(GazeTeachError, match=r"^[^\n]*toy\.safetensors[^\n]*: [^\n]*$"):
            load_checkpoint(trained, "gaze")

    check()


def test_the_wrong_file_gets_one_line(trained, tmp_path):
    with pytest.raises(GazeTeachError, match="holds a 'gaze' model: give the file that train-pol"):
        load_checkpoint(trained, "policy")
    torch.save({"weights": torch.ones(1)}, tmp_path / "pickled.safetensors")
    with pytest.raises(GazeTeachError, match="damaged or no checkpoint"):
        load_checkpoint(tmp_path / "pickled.safetensors", "gaze")


def test_a_run_that_cannot_work_says_why(tmp_path):
    out = tmp_path / "toy.safetensors"
    with pytest.raises(GazeTeachError, match="nothing to train on"):
        train(replace(toy_job(), samples=Pictures(0)), out)
    with pytest.raises(GazeTeachError, match="loss became nan at step 1"):
        train(replace(toy_job(), loss=lambda *both: squared_error(*both) * torch.nan), out)
    with pytest.raises(GazeTeachError, match=r"ends in \.safetensors"):
        train(toy_job(), tmp_path / "toy.pt")
    with pytest.raises(GazeTeachError, match="so no cuda:99"):
        choose_device("cuda:99")
    assert not list(tmp_path.iterdir())
