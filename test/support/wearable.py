from support.commands import start


def bag_of(out, trial, attempt=1):
    return out / f"SIM01/block1_wearable_without_trial{trial:02d}_attempt{attempt}"


def run_sim(out, *more):
    return start("run", "wearable", "--sim", "--out", out, *more)
