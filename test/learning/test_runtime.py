"""The fast runtimes against the plain model, which shares none of their kernels."""

import contextlib
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the learn extra")

from safetensors.torch import load_file  # noqa: E402

from gaze_teach_ros.cli.main import main  # noqa: E402
from gaze_teach_ros.errors import GazeTeachError  # noqa: E402
from gaze_teach_ros.learning import export_int8  # noqa: E402
from gaze_teach_ros.learning.checkpoint import load_checkpoint, save_checkpoint  # noqa: E402
from gaze_teach_ros.learning.checkpoint_header import read_header  # noqa: E402
from gaze_teach_ros.learning.entrants import describe_policy  # noqa: E402
from gaze_teach_ros.learning.gaze_labels import GazeLabels, save_labels  # noqa: E402
from gaze_teach_ros.learning.policy import DiffusionPolicy, load_policy  # noqa: E402
from gaze_teach_ros.learning.policy_settings import Architecture, load_policy_preset  # noqa: E402
from gaze_teach_ros.learning.runtime import build_runtime, cpu, int8, load_runtime  # noqa: E402
from support import demonstrations as demo  # noqa: E402

needs_int8 = pytest.mark.skipif(not int8.has_int8(), reason="needs an x86 processor with VNNI")

CPU = torch.device("cpu")
# Wide enough that some of the U-Net's layers are packed, and narrow enough that some are not.
SHAPE = Architecture(
    crop_px=(44, 36), encoder_widths=(16, 32), encoder_blocks=1, unet_widths=(16, 96)
)
TINY = """
extends: paper
model: {image_px: [32, 24], crop_px: [28, 20], encoder_widths: [16], encoder_blocks: 2,
        unet_widths: [16], rate_hz: 10, sampling_steps: 2, predicts: action}
augmentation: {pictures: 4}
"""


def random_policy(shape=SHAPE, seed=0):
    torch.manual_seed(seed)
    policy = DiffusionPolicy(shape, cameras=2, arms=1).eval().requires_grad_(False)
    for parameter in policy.parameters():
        if parameter.ndim == 1:  # fresh norms are all alike, and would hide a mix-up
            parameter += 0.1 * torch.randn_like(parameter)
    return policy


def error(runtime, policy, seed=0):
    """The largest, in features and in actions."""
    rng, shape = np.random.default_rng(seed), policy.shape
    size = (shape.observations, len(policy.encoders), *shape.crop_px[::-1], 3)
    images = rng.integers(256, size=size, dtype=np.uint8)
    states = rng.standard_normal((shape.observations, policy.values), np.float32)
    noise = rng.standard_normal((shape.horizon, policy.values), np.float32)
    seen = np.array([runtime.see(moment) for moment in images])
    ours = seen, runtime.plan(seen, states, noise)
    plain_seen = policy.see(torch.tensor(images[None]))
    plain = (
        plain_seen,
        policy.plan(plain_seen, torch.tensor(states[None]), torch.tensor(noise[None])),
    )
    assert ours[1].shape == noise.shape and ours[1].dtype == np.float32
    return np.max([np.abs(a - b[0].numpy()).max() for a, b in zip(ours, plain, strict=True)])


@pytest.fixture(scope="module")
def exact():
    policy = random_policy()
    return build_runtime(policy, CPU, 1), policy


def test_exact_runtimes_give_the_models_actions_side_by_side_in_threads(exact):
    other = random_policy(load_policy_preset("small").model, 1)
    pairs = [exact, (build_runtime(other, CPU, 1), other)] * 3
    with ThreadPoolExecutor(2) as pool:
        errors = list(pool.map(error, *zip(*pairs, strict=True), range(len(pairs))))
    assert np.max(errors) < 1e-4


def test_it_is_exact_without_onednn_too(monkeypatch):
    monkeypatch.setattr(cpu, "has_onednn", bool)
    policy = random_policy(SHAPE.model_copy(update={"sampling_steps": 2}))
    assert error(build_runtime(policy, CPU, 1), policy) < 1e-4


def test_other_threads_run_while_it_plans(exact):
    """Python is told never to take turns, so only a released GIL lets this thread go on."""
    usual_s, planned = sys.getswitchinterval(), []
    inputs = [torch.zeros(1, *size) for size in ((2, 128), (2, 7), (16, 7))]
    traced = exact[0]._plan._recorded
    worker = threading.Thread(target=lambda: planned.extend([traced(*inputs) for _ in range(20)]))
    sys.setswitchinterval(100)
    try:
        worker.start()
        done_meanwhile = len(planned)
        worker.join()
    finally:
        sys.setswitchinterval(usual_s)
    assert done_meanwhile < len(planned) == 20


def test_it_uses_its_own_thread_count_and_refuses_another_shape(exact):
    with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(2,)) as pool:
        pool.submit(exact[0].see, np.zeros((2, 36, 44, 3), np.uint8)).result()
        assert pool.submit(torch.get_num_threads).result() == 1
    with pytest.raises(ValueError, match="shape"):
        exact[0].see(np.zeros((2, 44, 36, 3), np.uint8))


@needs_int8
@pytest.mark.parametrize(
    ("kind", "size", "kernel", "stride"),
    [("Conv1d", (8,), 5, 1), ("Conv1d", (4,), 1, 1), ("Conv2d", (9, 12), 3, 2)],
)
def test_an_int8_layer_is_right_to_within_its_rounding(kind, size, kernel, stride):
    torch.manual_seed(0)
    layer = getattr(torch.nn, kind)(32, 24, kernel, stride, kernel // 2).requires_grad_(False)
    fast = int8.Int8(layer)
    for gain, offset in ((1, 0), (100, 300), (0.01, -0.02), (0, 0)):
        x = gain * torch.randn(1, 32, *size) + offset
        before = x.clone()
        assert (fast(x) - layer(x)).norm() <= 0.02 * layer(x).norm()
        assert torch.equal(x, before)
    assert fast(x * torch.nan).isnan().all()  # for the guard to see


def test_a_cuda_graph_could_hold_the_model(monkeypatch):
    """A capture fails on reading a value or on a tensor left behind, and so does `meta`."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    policy = random_policy(SHAPE.model_copy(update={"sampling_steps": 1})).to("meta")
    seen = policy.see(torch.zeros(1, 2, 2, 36, 44, 3, dtype=torch.uint8, device="meta"))
    assert policy.plan(seen, seen.new_zeros(1, 2, 7), seen.new_zeros(1, 16, 7)).shape == (1, 16, 7)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_graphs_give_the_models_actions():
    runtimes = [build_runtime(random_policy(seed=n), torch.device("cuda", 0), 1) for n in (0, 1)]
    for seed in range(4):
        assert error(runtimes[seed % 2], random_policy(seed=seed % 2), seed) < 1e-4


def run(*words):
    """In this process, since importing torch takes seconds. Returns the error, if any."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
        patch.setattr(sys, "argv", ["gaze-teach", *map(str, words)])
        main()
    return ended.value.code


def train(study, out):
    options = ["--recipe", "focus", "--labels", "mine", "--camera", "cam_low", "--arm", "left"]
    options += ["--preset", study / "tiny.yaml", "--steps", 2, "--batch", 2]
    return run("train-policy", study, "--out", out, *options)


def export(source, study, out, *more):
    options = ["--int8", "--demonstrations", study, "--labels", "mine", *more]
    return run("export", source, "--out", out, *options)


def record(home, trial, **content):
    stamps_ns = np.array([demo.ns(t_s) for t_s in np.arange(-0.12, 2.1, 0.04)])
    labels = GazeLabels(stamps_ns, np.full((len(stamps_ns), 2), 20.0), (64, 48), "gaze", ("P07",))
    bag = demo.record_attempt(home, trial, cameras=["cam_low"], **content)
    save_labels(bag, "cam_low", "pick", labels, "mine")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for trial in (1, 2):
        record(folder / "P01", trial)
    (folder / "tiny.yaml").write_text(TINY)
    assert not train(folder, folder / "pick.safetensors")
    return folder


@pytest.fixture(scope="module")
def exported(study):
    assert not export(study / "pick.safetensors", study, study / "int8.safetensors")
    return study / "int8.safetensors"


def test_a_checkpoint_loads_as_it_was_trained(study):
    runtime, description = load_runtime(study / "pick.safetensors", "auto")
    policy, wanted = load_policy(study / "pick.safetensors")
    assert description == wanted and error(runtime, policy) < 1e-4


@needs_int8
def test_an_export_is_the_same_policy_in_8_bits(study, exported):
    source = study / "pick.safetensors"
    assert describe_policy(exported) == describe_policy(source)
    assert json.loads(read_header(exported, "policy")["participants"]) == ["P01", "P07"]
    assert sum(tensor.dtype == torch.int8 for tensor in load_file(exported).values()) == 4
    assert 1e-5 < error(load_runtime(exported, "auto")[0], load_policy(source)[0]) < 0.02


@needs_int8
def test_an_export_is_only_run_and_only_where_it_can_be(study, exported, tmp_path, monkeypatch):
    before = exported.read_bytes()
    assert "is kept" in export(study / "pick.safetensors", study, exported)
    assert "int8 export" in train(study, exported)
    assert "int8 export" in export(exported, study, tmp_path / "again.safetensors")
    assert exported.read_bytes() == before
    with pytest.raises(GazeTeachError, match="only on a CPU"):
        load_runtime(exported, "cuda")
    monkeypatch.setattr(int8, "has_int8", bool)
    with pytest.raises(GazeTeachError, match="VNNI"):
        load_runtime(exported)


def spoilt(study, folder):
    """A huge weight on an input that is always zero changes nothing, but ruins int8's scale."""
    checkpoint = load_checkpoint(study / "pick.safetensors", "policy")
    names = int8.worthwhile_layers(load_policy(study / "pick.safetensors")[0])
    checkpoint.weights[names[1].replace("conv2", "bn1") + ".bias"][0] = -100
    checkpoint.weights[names[1] + ".weight"][:, 0] = 1e4
    save_checkpoint(folder / "spoilt.safetensors", checkpoint)
    return folder / "spoilt.safetensors", names


@needs_int8
def test_a_sensitive_layer_stays_exact(study, exported, tmp_path, monkeypatch):
    usual = json.loads(read_header(exported, "policy")["training"])["int8"]["mean"]
    monkeypatch.setattr(export_int8, "MEAN_LIMIT", 4 * usual)
    source, names = spoilt(study, tmp_path)
    assert not export(source, study, tmp_path / "out.safetensors")
    weights = load_checkpoint(tmp_path / "out.safetensors", "policy").weights
    assert [n for n in names if weights[f"{n}.weight"].dtype != torch.int8] == [names[1]]


@needs_int8
@pytest.mark.parametrize("limit", ["MEAN_LIMIT", "WORST_LIMIT"])
def test_int8_that_disagrees_is_not_written(study, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(export_int8, limit, 1e-9)
    refusal = export(study / "pick.safetensors", study, tmp_path / "out.safetensors")
    assert "on average" in refusal and "nothing is written" in refusal
    assert not list(tmp_path.iterdir())


@needs_int8
def test_an_export_needs_episodes_that_the_policy_never_saw(study, tmp_path, capsys):
    checkpoint = load_checkpoint(study / "pick.safetensors", "policy")
    source, out = tmp_path / "other.safetensors", tmp_path / "out.safetensors"
    for held_out, refusal in ((["P02/trial1_attempt1"], "0 of the policy's 1"), ([], "--held-out")):
        description = checkpoint.description | {"held_out": held_out}
        save_checkpoint(source, replace(checkpoint, description=description))
        assert refusal in export(source, study, out)
    assert "among the demonstrations" in export(source, study, out, "--held-out", study)
    record(tmp_path / "unseen/P01", 1, hole_s=(-1, 0.1))  # the same name, but it starts later
    assert not export(source, study, out, "--held-out", tmp_path / "unseen")
    assert "on 1 held-out" in capsys.readouterr().out


def test_options_of_one_kind_of_export_are_refused_for_the_other(study, tmp_path):
    source, out = study / "pick.safetensors", ["--out", tmp_path / "out.safetensors"]
    assert "--int8 and --demonstrations" in run("export", source, *out)
    assert "--labels is for" in run("export", study, *out, "--labels", "mine")
    both = ["--int8", "--demonstrations", study, "--rate-hz", 5]
    assert "--rate-hz is for" in run("export", source, *out, *both)
