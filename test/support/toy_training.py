"""A tiny job with every kind of state: batch norm, dropout, Adam, a moving average and noise.

As a program it trains into the given file, and dies by SIGKILL at a given step, if any.
"""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from gaze_teach_ros.learning.schedule import Schedule
from gaze_teach_ros.learning.training import Job, train


class Pictures:
    """Noisy pictures, each to be mapped to the mean of its first channel."""

    def __init__(self, count, seed=0):
        self.clean = np.random.default_rng(seed).normal(size=(count, 2, 3, 3))

    def __len__(self):
        return len(self.clean)

    def sample(self, index, rng):
        noisy = self.clean[index] + rng.normal(0, 0.01, (2, 3, 3))
        wanted = 3 * self.clean[index, 0].mean()
        return {"x": noisy.astype(np.float32), "y": np.float32(wanted), "index": index}


def squared_error(model, batch):
    return (model(batch["x"])[:, 0] - batch["y"]).square().mean()


def toy_job(dropout=0.2, **changes):
    settings = {"steps": 30, "batch": 8, "learning_rate": 0.02, "warmup_steps": 3}
    settings |= {"weight_decay": 0.01, "clip_norm": 1.0, "ema_power": 0.75, "validations": 3}
    schedule = Schedule(**settings | changes)
    torch.manual_seed(schedule.seed)
    layers = [nn.Conv2d(2, 4, 2, bias=False), nn.BatchNorm2d(4), nn.Dropout(dropout), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Linear(16, 1)).to(memory_format=torch.channels_last)
    data = Pictures(100), Pictures(20, seed=1)
    return Job("gaze", model, squared_error, *data, schedule, {"dropout": dropout}, ["P02", "P01"])


if __name__ == "__main__":
    out, dropout, *fatal_step = sys.argv[1:]

    def die(status):
        if [str(status.step)] == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    train(toy_job(float(dropout)), Path(out), on="cpu", save_every_s=0, report=die)
