"""The network, its loss and its measures, against other routes to the same numbers."""

import hashlib
import math
import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, special

torch = pytest.importorskip("torch", reason="learning needs the `learn` extra")

from torchvision.models.video import mvit  # noqa: E402

from gaze_teach_ros.errors import GazeTeachError  # noqa: E402
from gaze_teach_ros.learning.glc import blocks, pretrained, scores  # noqa: E402
from gaze_teach_ros.learning.glc.fast import packed  # noqa: E402
from gaze_teach_ros.learning.glc.model import Glc  # noqa: E402
from gaze_teach_ros.learning.glc.preset import Network, Sampling, load_preset  # noqa: E402
from support.glc_authors import VARIABLE, authors_input, authors_model  # noqa: E402

TINY = Network(frames=4, size_px=64, width=8, depths=(1, 2, 1, 1), drop_path=0)
SHARE = st.floats(0, 0.999, width=64)


def shaken(model, spread=0.05):
    """Fresh weights have zero biases and unit norms, which would hide a mix-up between them."""
    torch.manual_seed(0)
    for tensor in model.state_dict().values():
        if tensor.is_floating_point():
            tensor += spread * torch.randn_like(tensor)
    return model.eval()


def clips(network, count=2):
    return torch.randint(256, (count, network.frames, network.size_px, network.size_px, 3)).byte()


@pytest.fixture(scope="module")
def published():
    with torch.device("meta"):
        return Glc(load_preset("paper").network)


def test_the_paper_preset_has_the_published_size(published):
    assert round(sum(each.numel() for each in published.parameters()) / 1e6, 2) == 70.18


def test_the_paper_preset_has_the_published_keys(published):
    """The digest is of the same listing of the authors' model, at their commit 0025371."""
    lines = [f"{k}\t{'x'.join(map(str, v.shape))}\n" for k, v in published.state_dict().items()]
    assert len(lines) == 447
    assert hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()[:16] == "2200e67093f628ae"


@torch.no_grad()
def test_it_equals_the_authors_model(tmp_path):
    if (theirs := authors_model()) is None:
        pytest.skip(f"set {VARIABLE} to a checkout of the authors' code")
    saved = {"epoch": 25, "model_state": shaken(theirs, 0.02).state_dict(), "cfg": "TRAIN: {}"}
    torch.save(saved | {"optimizer_state": {"lr": np.float64(1e-4)}}, tmp_path / "glc.pyth")
    ours, clip = pretrained.load_predictor(tmp_path / "glc.pyth").model, clips(Network(), 1)
    wanted = theirs(authors_input(clip))[:, 0]
    error = float((ours(clip) - wanted).abs().max())
    print(f"largest difference {error:.1e}, in logits that spread by {wanted.std():.2f}")
    assert error < 1e-4 and wanted.std() > 0.1


def torchvision_mvit():
    """TINY's encoder as a Kinetics classifier, for longer and smaller clips."""
    rows = [(1, 8, 16, 0, 8), (2, 16, 16, 2, 4), (2, 16, 32, 0, 4), (4, 32, 64, 2, 2)]
    setting = [
        mvit.MSBlockConfig(*row, [3] * 3 * bool(q), [3] * 3, [1, q, q] * bool(q), [1, kv, kv])
        for *row, q, kv in [*rows, (8, 64, 64, 2, 1)]
    ]
    model = shaken(mvit.MViT((32, 32), 8, setting, False, False, False, False), 0.2)
    for name, layer in model.named_modules():
        if name.endswith("norm_act.0"):
            layer.eps = 1e-5  # as in GLC
    return model


@torch.no_grad()
def test_kinetics_weights_give_the_blocks_that_torchvision_has(tmp_path):
    theirs, ours = torchvision_mvit(), Glc(TINY).eval()
    torch.save(theirs.state_dict(), tmp_path / "mvit.pth")
    pretrained.start_from(ours, str(tmp_path / "mvit.pth"))
    assert ours.patch_embed.proj.weight.equal(theirs.conv_proj.weight)
    assert ours.pos_embed_temporal[0, 0].allclose(theirs.pos_encoding.temporal_pos[:2].mean(0))
    tokens, grid = torch.randn(2, 1 + 2 * 16 * 16, 8), (2, 16, 16)
    for our_block, their_block in zip(ours.blocks, theirs.blocks, strict=True):
        found, _ = our_block(tokens, grid)
        tokens, grid = their_block(tokens, grid)
        torch.testing.assert_close(found, tokens, atol=1e-4, rtol=1e-4)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_other_peoples_files_run_no_code_and_get_one_line(tmp_path):
    torch.save({"model_state": {}, "cfg": Trap(tmp_path / "ran")}, tmp_path / "trap.pyth")
    torch.save(torchvision_mvit().state_dict(), whole := tmp_path / "mvit.pth")
    (tmp_path / "cut.pyth").write_bytes(whole.read_bytes()[:50_000])
    (tmp_path / "page.pyth").write_text("<html>Sign in to download</html>")
    for name in ("trap.pyth", "cut.pyth", "page.pyth"):
        with pytest.raises(GazeTeachError, match="is damaged, or holds more than weights"):
            pretrained.start_from(Glc(TINY), str(tmp_path / name))
    assert not Path(tmp_path / "ran").exists()
    with pytest.raises(GazeTeachError, match="does not fit this preset"):
        pretrained.start_from(Glc(TINY.model_copy(update={"width": 4})), str(whole))


def test_the_correlation_is_masked_attention():
    q, k, v = torch.randn(3, 2, 9, 4, 8, generator=torch.manual_seed(0))
    allowed = torch.eye(9, dtype=torch.bool)
    allowed[:, 0] = True
    weights = torch.einsum("bihc,bjhc->bhij", q, k).masked_fill(~allowed, -math.inf) / 8**0.5
    wanted = torch.einsum("bhij,bjhc->bihc", weights.softmax(-1), v)
    torch.testing.assert_close(blocks.Correlation(32, 4, 1, blocks.SAME)._attend(q, k, v), wanted)


@settings(max_examples=20)
@given(st.integers(1, 20), st.integers(4, 16))
def test_skipping_untouched_tokens_changes_no_pooled_value(side, stride):
    tokens, pool = torch.randn(1, 1 + 2 * side * side, 2), torch.randn(2, 2, 3, 3, 3)

    def pooled(step, *video):
        return blocks.on_video(lambda v: torch.conv3d(v, pool, None, (1, step, step), 1), *video)

    whole = tokens, (2, side, side)
    torch.testing.assert_close(pooled(3, *blocks._touched(*whole, stride)), pooled(stride, *whole))


@torch.no_grad()
def test_the_packed_models_follow_the_plain_one():
    model, clip = shaken(Glc(TINY)), clips(TINY, 3)
    with torch.enable_grad():  # training upsamples by another route
        wanted = model(clip).detach()
    torch.testing.assert_close(packed(model)(clip), wanted, atol=1e-4, rtol=0)
    assert 0 < (packed(model, int8=True)(clip) - wanted).std() < 0.05 * wanted.std()
    torch.testing.assert_close(model(clip), wanted, atol=1e-4, rtol=0)


def opencv_label(x, y):
    bell, padded = cv2.getGaussianKernel(19, 0), np.zeros((64 + 18, 64 + 18))
    padded[int(64 * y) :, int(64 * x) :][:19, :19] = bell @ bell.T
    return padded[9:-9, 9:-9] / padded[9:-9, 9:-9].sum()


@settings(max_examples=25)
@given(SHARE, SHARE, st.integers(0, 99))
def test_labels_loss_and_measures(x, y, seed):
    point, label = torch.tensor([[x, y]], dtype=torch.float64), opencv_label(x, y)
    labels = scores.label_maps(point, 64, 19)
    np.testing.assert_allclose(labels[0], label, atol=1e-7)
    logits = 12 * np.roll(label, seed % 7, 0) / label.max()
    logits += np.random.default_rng(seed).normal(size=(64, 64))
    heat, maps = special.softmax(logits / 2), scores.heat_maps(torch.tensor(logits[None]))
    divergence = special.rel_entr(heat, label + 1e-10).sum() / math.log(4096)
    assert float(scores.divergence(maps, labels)) == pytest.approx(divergence, rel=1e-4)

    rescaled, wanted = (heat - heat.min()) / np.ptp(heat), label > 0.001
    both = [(wanted & (rescaled > t)).sum() for t in np.linspace(0, 0.02, 11)]
    found = [(rescaled > t).sum() for t in np.linspace(0, 0.02, 11)]
    f1 = max(2 * hit / (wanted.sum() + all_) for hit, all_ in zip(both, found, strict=True))
    assert scores.adaptive_f1([scores.overlaps(maps, labels)])[0] == pytest.approx(f1, abs=2e-3)

    row, column = np.add(ndimage.center_of_mass(rescaled), 0.5)
    rays = np.array([[column, row, 0], [64 * x, 64 * y, 0]]) - [32, 32, 32 * 3**0.5]
    angle_deg = math.degrees(math.acos(np.dot(*rays) / np.linalg.norm(rays, axis=1).prod()))
    assert float(scores.angular_errors_deg(maps, point.float())) == pytest.approx(
        angle_deg, abs=0.01
    )
    assert (scores.peaks(labels) - point).abs().max() <= 1 / 64


@given(st.floats(1.5, 14.5), st.floats(1.5, 14.5), st.floats(0.6, 3))
def test_a_peak_is_found_between_cells(x, y, sigma):
    rows, columns = np.indices((16, 16)) + 0.5
    bell = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))
    assert (16 * scores.peaks(torch.tensor(bell))).tolist() == pytest.approx([x, y], abs=1e-3)


def test_lost_or_outside_gaze_gives_a_flat_label():
    points = torch.tensor([[math.nan, math.nan], [1.2, 0.5], [0.5, -0.01]])
    assert scores.label_maps(points, 16, 7).eq(1 / 256).all()


def test_equation_3_gives_table_9_but_for_one_value():
    sampling = load_preset("paper").sampling
    lengths_s = {"pick": (0.9, 1.9, 3.7, 5.2), "place": (1.3, 2.1, 2.5, 6.3)}
    differing = [
        (phase, device, printed, sampling.rate(length_s, 25.0, 8))
        for phase, rates in sampling.rates.items()
        for (device, printed), length_s in zip(rates.items(), lengths_s[phase], strict=True)
        if sampling.rate(length_s, 25.0, 8) != printed
    ]
    assert differing == [("pick", "umi", 4, 5)]
    assert Sampling().rate(1.0, 25.0, 8) == 3  # 2.5, rounded up
    assert sampling.rate(0.01, 25.0, 8) == 1
