"""Image-gaze clips from the bags of one device, task and phase."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gaze_teach_ros import topics
from gaze_teach_ros.learning.attempts import Attempt, Phase
from gaze_teach_ros.learning.cache import Frames, cached_frames, nearest, source_size_px
from gaze_teach_ros.learning.glc.preset import Jitter, Network, Sampling
from gaze_teach_ros.learning.glc.view import frame_size_px, from_source, jittered_view, plain_view
from gaze_teach_ros.recording.trial_bag import read_trial
from gaze_teach_ros.vision.shapes import Points

CLIPS_PER_EPISODE = 16  # in an epoch, whatever the device's pace


@dataclass(frozen=True, eq=False)
class Footage:
    """One camera's frames of one attempt."""

    attempt: Attempt
    frames: Frames
    span: range  # the frames of the phase


@dataclass(frozen=True, eq=False)
class Episode(Footage):
    gaze_px: Points  # for every frame, in the camera's own pixels; NaN where it was lost


@dataclass(frozen=True)
class Pace:
    """The terms of the paper's Eq. 3."""

    length_s: float
    frame_rate_hz: float
    sampling_rate: int

    def window_s(self, frames: int) -> float:
        """From a clip's first frame to its last."""
        return (self.sampling_rate * frames - 1) / self.frame_rate_hz


def load_footage(
    attempt: Attempt, topic: str, phase: Phase, network: Network, zoom: float = 1.0
) -> Footage:
    size_px = frame_size_px(network, source_size_px(attempt.bag, topic), zoom)
    frames = cached_frames(attempt.bag, topic, size_px)
    return Footage(attempt, frames, frames.within(*attempt.span_ns(phase)))


def load_episode(attempt: Attempt, phase: Phase, network: Network, zoom: float = 1.0) -> Episode:
    footage = load_footage(attempt, topics.SCENE, phase, network, zoom)
    trial, stamps_ns = read_trial(attempt.bag), footage.frames.stamps_ns.tolist()
    trial.frames = dict.fromkeys(stamps_ns)  # another recorder's bag has no frame information
    paired = trial.gaze_by_frame()
    gaze_px = np.array([paired.get(ns) or (np.nan, np.nan) for ns in stamps_ns], np.float64)
    return Episode(attempt, footage.frames, footage.span, gaze_px)


def measure_pace(
    footage: Sequence[Footage], sampling: Sampling, frames: int, fixed_rate: int | None = None
) -> Pace:
    """Each span must hold two frames or more."""
    stamps_s = [each.frames.stamps_ns[each.span] / 1e9 for each in footage]
    period_s = statistics.median(float(np.median(np.diff(each))) for each in stamps_s)
    length_s = statistics.fmean(float(each[-1] - each[0]) + period_s for each in stamps_s)
    rate = fixed_rate or sampling.rate(length_s, 1 / period_s, frames)
    return Pace(round(length_s, 3), round(1 / period_s, 3), rate)


def clip_frames(footage: Footage, pace: Pace, frames: int, place: float) -> NDArray[np.intp]:
    """Evenly spread in time, within the phase. `place` runs from its start, 0, to its end, 1."""
    stamps_ns = footage.frames.stamps_ns[footage.span]
    since_s = (stamps_ns - stamps_ns[0]) / 1e9
    window_s = min(pace.window_s(frames), since_s[-1])
    wanted_s = place * (since_s[-1] - window_s) + np.linspace(0, window_s, frames)
    wanted_ns = stamps_ns[0] + (wanted_s * 1e9).astype(np.int64)
    return footage.span.start + nearest(stamps_ns, wanted_ns)


@dataclass(frozen=True)
class Clips:
    """Samples of `clip` (RGB bytes) and `gaze` (shares of the view). Validation has no jitter."""

    episodes: Sequence[Episode]
    network: Network
    pace: Pace
    jitter: Jitter | None = None

    def __len__(self) -> int:
        return CLIPS_PER_EPISODE * len(self.episodes)

    def sample(self, index: int, rng: np.random.Generator) -> dict[str, Any]:
        episode = self.episodes[index // CLIPS_PER_EPISODE]
        chosen = clip_frames(episode, self.pace, self.network.frames, rng.random())
        images, gaze_px = episode.frames.read(chosen), episode.gaze_px[chosen]
        source_px = episode.frames.source_size_px
        if self.jitter:
            shares = (gaze_px + 0.5) / source_px
            clip, gaze = jittered_view(images, shares, self.network, self.jitter, rng)
        else:
            clip = plain_view(images, self.network)
            gaze = from_source(gaze_px, self.network, source_px)
        return {"clip": clip, "gaze": gaze.astype(np.float32)}
