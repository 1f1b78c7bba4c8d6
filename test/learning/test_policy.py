import sys

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the learn extra")

from baselines import lerobot_policy  # noqa: E402

from gaze_teach_ros.cli.main import main  # noqa: E402
from gaze_teach_ros.errors import GazeTeachError  # noqa: E402
from gaze_teach_ros.learning.checkpoint import load_checkpoint  # noqa: E402
from gaze_teach_ros.learning.policy import DiffusionPolicy, Range, load_policy  # noqa: E402
from gaze_teach_ros.learning.policy_data import load_policy_data  # noqa: E402
from gaze_teach_ros.learning.policy_settings import Architecture, load_policy_preset  # noqa: E402
from gaze_teach_ros.learning.policy_training import policy_job  # noqa: E402
from gaze_teach_ros.learning.training import train  # noqa: E402
from support import demonstrations as demo  # noqa: E402

PAPER = load_policy_preset("paper").model
TINY = """
extends: small
model: {image_px: [32, 24], crop_px: [28, 20], encoder_widths: [16], unet_widths: [16, 32],
        rate_hz: 25, observations: 2, horizon: 16, actions: 8}
augmentation: {pictures: 4, state_noise: 0}
data: {starts_per_step: 1, held_out_share: 0.1}
schedule: {batch: 8, steps: 6, validations: 1, learning_rate: 0.01}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for trial in (1, 2, 3):
        demo.record_attempt(folder / "P01", trial)
    (folder / "tiny.yaml").write_text(TINY)
    return folder


@pytest.fixture
def train_policy(study, monkeypatch):
    """In this process, since importing torch takes seconds. Returns the error, if any."""

    def run(*options, folder=study):
        words = ["gaze-teach", "train-policy", folder, "--preset", study / "tiny.yaml", *options]
        monkeypatch.setattr(sys, "argv", list(map(str, words)))
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    return run


def test_the_papers_policy_has_the_papers_size():
    def millions(module):
        return round(sum(parameter.numel() for parameter in module.parameters()) / 1e6, 2)

    with torch.device("meta"):
        one, two = (DiffusionPolicy(PAPER, cameras, arms=2) for cameras in (1, 2))
    assert Architecture() == PAPER
    assert (millions(two.unet), millions(two.encoders), millions(one.unet)) == (67.07, 22.39, 65.24)


@pytest.mark.skipif(not lerobot_policy.find_lerobot(), reason=lerobot_policy.MISSING)
@pytest.mark.parametrize(
    "shape", [PAPER, Architecture(crop_px=(64, 48), unet_widths=(16, 32), predicts="action")]
)
def test_with_the_same_weights_it_is_lerobots(shape):
    torch.manual_seed(0)
    policy = DiffusionPolicy(shape, cameras=2, arms=2).eval().requires_grad_(False)
    for parameter in policy.parameters():
        if parameter.ndim == 1:  # fresh norms are all alike, and would hide a mix-up
            parameter += 0.1 * torch.randn_like(parameter)
    twin = lerobot_policy.lerobot_twin(policy, demo.CAMERAS).diffusion.requires_grad_(False)
    whole = torch.randint(256, (1, 2, 2, 240, 320, 3), dtype=torch.uint8)
    (width, height), states = shape.crop_px, torch.rand(1, 2, 14)
    images = whole.narrow(3, 120 - height // 2, height).narrow(4, 160 - width // 2, width)
    noise, actions = torch.randn(1, 16, 14), torch.rand(1, 16, 14)
    given = {"observation.state": states, "observation.images": whole.movedim(5, 3) / 127.5 - 1}
    ours = policy(images, states, noise)
    error = float((ours - twin.generate_actions(given, noise)).abs().max())
    print(f"largest difference {error:.1e}; {(ours.abs() < 1).float().mean():.0%} unclipped")
    assert error < 1e-4 and (ours.abs() < 1).float().mean() > 0.3

    torch.manual_seed(1)
    their_loss = twin.compute_loss(given | {"action": actions, "action_is_pad": None})
    torch.manual_seed(1)
    drawn = {"noise": torch.randn(1, 16, 14), "level": torch.randint(100, (1,)), "state_noise": 0}
    our_loss = policy.loss(drawn | {"images": images, "states": states, "actions": actions})
    assert float(our_loss) == pytest.approx(float(their_loss), abs=1e-5)


@pytest.mark.parametrize("predicts", ["noise", "action"])
def test_a_perfect_denoiser_gives_its_actions_back_at_the_published_levels(predicts):
    shape = Architecture(encoder_widths=(16,), unet_widths=(8,), predicts=predicts)
    policy, clean, asked = DiffusionPolicy(shape, 1, 1), torch.rand(1, 16, 7) - 0.5, {}

    def denoise(noisy, level, features):
        left = torch.cos(torch.cat([level + 1, 0 * level]) / 100 * 1.55833 + 0.012467)
        signal = left[0] / left[1]
        noise = asked[int(level)] = (noisy - signal * clean) / (1 - signal**2).sqrt()
        return noise if predicts == "noise" else clean

    policy.unet.forward = denoise
    images = torch.zeros(1, 2, 1, 16, 16, 3, dtype=torch.uint8)
    actions = policy(images, torch.zeros(1, 2, 7), torch.randn(1, 16, 7))
    assert list(asked) == [84, 72, 60, 48, 36, 24, 12, 0]
    torch.testing.assert_close(asked[0], asked[84], atol=0.01, rtol=0)  # DDIM adds no new noise
    torch.testing.assert_close(actions, clean[:, 1:9], atol=1e-4, rtol=0)


def test_an_idle_joints_noise_is_not_scaled_up_and_it_stays_put():
    rng, scale = np.random.default_rng(0), Range(3)
    table = np.column_stack([rng.uniform(-2, 1, 500), rng.normal(0.7, 0.001, 500), np.ones(500)])
    scale.fit([table[:100], table[100:]], min_range=0.2)
    normalised = scale(torch.tensor(table).float())
    assert normalised.abs().amax(0).tolist() == pytest.approx([1, 0.03, 0], abs=0.01)
    np.testing.assert_allclose(scale.restore(normalised), table, atol=1e-6)
    np.testing.assert_allclose(scale.restore(torch.ones(3)), table.max(axis=0), atol=1e-6)


def test_it_learns_the_demonstrations_and_its_checkpoint_alone_runs_it(train_policy, tmp_path):
    out = tmp_path / "pick.safetensors"
    assert not train_policy("--out", out, "--steps", 150, "--camera", "cam_low", "--arm", "left")
    policy, description = load_policy(out)
    assert (description.cameras, description.sides) == (("cam_low",), ("left",))
    assert load_checkpoint(out, "policy").participants == ["P01"]
    assert cv2.imread(str(tmp_path / "pick.sheet.png")) is not None
    torch.manual_seed(0)
    for t_s in (0.4, 1.2):
        seen_s = (t_s - 0.04, t_s)
        colours = torch.tensor([[round(20 + 100 * s), 90, demo.BLUE] for s in seen_s]).byte()
        images = colours.view(1, 2, 1, 1, 1, 3).expand(1, 2, 1, 20, 28, 3)
        states = torch.tensor(np.array([[demo.left_arm(s) for s in seen_s]])).float()
        told = [demo.left_arm(t_s + demo.LEAD_S + step / 25) for step in range(8)]
        assert np.abs(policy(images, states, torch.randn(1, 16, 7))[0].numpy() - told).mean() < 0.02


def test_an_interrupted_run_ends_as_one_left_alone(study, tmp_path):
    def job():
        preset = load_policy_preset(str(study / "tiny.yaml"), ema_power=0.75)
        return policy_job(load_policy_data(study, demo.request("place"), preset, "centre"))

    def interrupt(status):
        if status.step == 3:
            raise KeyboardInterrupt

    alone = train(job(), tmp_path / "alone.safetensors").weights
    with pytest.raises(KeyboardInterrupt):
        train(job(), tmp_path / "resumed.safetensors", save_every_s=0, report=interrupt)
    resumed = train(job(), tmp_path / "resumed.safetensors").weights
    torch.testing.assert_close(resumed, alone, atol=0, rtol=0)


def test_mistakes_get_one_line_and_lose_nothing(train_policy, study, tmp_path):
    out = tmp_path / "pick.safetensors"
    assert "no rosbag2 bag" in train_policy("--out", out, folder=tmp_path)
    assert "one of cam_high, cam_low" in train_policy("--out", out, "--camera", "wrist")
    assert "label-gaze" in train_policy("--out", out, "--recipe", "gaze")
    assert "choose from baseline" in train_policy("--out", out, "--recipe", "glaze")
    assert "pink_fork,green_cup" in train_policy("--out", out, "--task", "fork")
    assert not train_policy("--out", out)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "differs in recipe" in train_policy("--out", out, "--recipe", "pixmix")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    out.write_bytes(before[out][:-9])
    assert "damaged" in train_policy("--out", out)
    with pytest.raises(GazeTeachError, match="damaged"):
        load_policy(out)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("model: {crop_px: [400, 216]}", "must fit inside"),
        ("model: {horizon: 18}", "multiple of 4"),
        ("augmentation: {fovea: {sigma: 3}}", "did you mean 'sigma_px'"),
        ("extends: huge", "choose from small, paper"),
    ],
)
def test_a_bad_preset_names_its_fault(tmp_path, text, words):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(GazeTeachError, match=words):
        load_policy_preset(str(tmp_path / "own.yaml"))
