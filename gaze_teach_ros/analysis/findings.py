"""The results in sentences, each made from the computed values."""

import math
from collections.abc import Iterator, Sequence

from gaze_teach_ros.analysis.design import BETWEEN, WITHIN, Design
from gaze_teach_ros.analysis.display import (
    ALPHA,
    counted,
    effect_title,
    number,
    p_value,
    step_title,
    title,
)
from gaze_teach_ros.analysis.gaze_effects import PhaseTests
from gaze_teach_ros.analysis.results import Results
from gaze_teach_ros.analysis.workload import Workload


def findings(results: Results) -> dict[str, list[str]]:
    """A few lines for each measure."""
    found = {
        f"Gaze score, {phase}": list(_gaze(results, phase, tests))
        for phase, tests in results.tests.items()
    }
    workload = results.workload
    return found | {"Workload": list(_workload(workload)) if workload else ["No answers yet."]}


def _gaze(results: Results, phase: str, tests: PhaseTests) -> Iterator[str]:
    if not tests.effects:
        scores = results.scores[results.scores["phase"] == phase]
        cue, effector, undetermined = scores[["cue", "effector", "undetermined"]].sum().astype(int)
        rest = f"; {undetermined} more undetermined" * bool(undetermined)
        yield f"Gaze was nearer the cue in {cue} of {counted(cue + effector, 'trial')}{rest}."
        yield "Tests need two participants who have finished the same two conditions or more."
        return
    yield from _means(tests.design)
    yield from _verdicts([(each.effect, each.p, each.eta2) for each in tests.effects])
    if 2 / 2 ** len(tests.design.participants) >= ALPHA:
        yield "With so few participants, no step between two levels can be significant."
    for effect in tests.effects:
        if len({p < ALPHA for p in (effect.p, effect.p_lowest, effect.p_highest)}) > 1:
            yield f"The result for {_name(effect.effect)} turns on the undetermined phases."
    for pair in tests.pairs:
        if pair.p_holm < ALPHA and pair.least <= 0 <= pair.most:
            yield f"Undetermined phases could cancel the step from {step_title(pair)}."


def _workload(workload: Workload) -> Iterator[str]:
    if not workload.effects:
        scores = workload.table["rtlx"].dropna()
        yield f"Mean of {counted(len(scores), 'form')}: {number(scores.mean(), '.1f')}."
        yield "Tests need two participants who have rated the same two conditions or more."
        return
    yield from _means(workload.design)
    names = [n for n in (*reversed(WITHIN), ":".join(WITHIN), BETWEEN) if n in workload.effects]
    yield from _verdicts([(n, workload.effects[n].p_gg, workload.effects[n].eta2) for n in names])


def _means(design: Design) -> Iterator[str]:
    for factor in reversed(design.varied):
        means = zip(design.levels[factor], design.by_level(factor).mean(axis=0), strict=True)
        listed = ", ".join(f"{title(level)} {number(mean, '.1f')}" for level, mean in means)
        yield f"Means by {factor} (n = {len(design.participants)}): {listed}."


def _verdicts(effects: Sequence[tuple[str, float, float]]) -> Iterator[str]:
    """Each effect is a name, its p and its eta squared."""
    untestable = "No variance within orders to test against"
    groups: dict[str, list[str]] = {"Significant": [], "Not significant": [], untestable: []}
    for name, p, eta2 in effects:
        if math.isnan(p):
            groups[untestable].append(_name(name))
        elif p < ALPHA:
            groups["Significant"].append(f"{_name(name)} ({_p(p)}, η² = {eta2:.2f})")
        else:
            groups["Not significant"].append(f"{_name(name)} ({_p(p)})")
    return (f"{verdict}: {'; '.join(names)}." for verdict, names in groups.items() if names)


def _name(effect: str) -> str:
    return "device order" if effect == BETWEEN else effect_title(effect)


def _p(p: float) -> str:
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"
