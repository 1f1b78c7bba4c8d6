"""From the checkpoints that a user names to what can be run on a rig. Imports no torch."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

from gaze_teach_ros import yaml_files
from gaze_teach_ros.control.settings import ArmSettings
from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.learning.checkpoint_header import read_header
from gaze_teach_ros.learning.policy_settings import PolicyDescription
from gaze_teach_ros.study.evaluation import Entrant, Model, StageFiles


def describe_policy(path: Path) -> PolicyDescription:
    description = json.loads(read_header(path, "policy")["description"])
    return yaml_files.validate(PolicyDescription, description, path)


def descriptions(entrant: Entrant) -> list[PolicyDescription]:
    return [describe_policy(stage.policy.path) for stage in entrant.stages]


def enter(
    checkpoints: Sequence[Path], places: Sequence[Path] = (), gaze_models: Sequence[Path] = ()
) -> tuple[Entrant, ...]:
    """Each of `places` takes over from the checkpoint in the same position."""
    if not checkpoints:
        raise GazeTeachError("name a policy, as in --checkpoint pick.safetensors (checkpoint:=...)")
    if places and len(places) != len(checkpoints):
        raise GazeTeachError("give one --then for each checkpoint, or none")
    chains = list(zip(checkpoints, places, strict=True)) if places else [(c,) for c in checkpoints]
    about = {path: describe_policy(path) for chain in chains for path in chain}
    own = {path: _own_gaze_model(path, each, gaze_models) for path, each in about.items()}
    shown = [*gaze_models, *filter(None, own.values())]
    entrants = []
    for name, chain in zip(_names(chains), chains, strict=True):
        first, last = about[chain[0]], about[chain[-1]]
        if places:
            _require_hand_over(chain[0], first, chain[-1], last)
        stages = []
        for path in chain:
            # The others all show the same one, or the heat map would give the policy away.
            gaze = own[path] if about[path].recipe == "focus" else _of_phase(shown, about[path])
            model = _model(gaze, "gaze") if gaze else None
            stages.append(StageFiles(policy=_model(path, "policy"), gaze=model))
        recipe = "+".join(dict.fromkeys(about[path].recipe for path in chain))
        task = "whole" if places else first.phase
        entrants.append(Entrant(name=name, task=task, recipe=recipe, stages=tuple(stages)))
    return tuple(entrants)


def require_fit(
    entrants: Sequence[Entrant], arms: ArmSettings, cameras: Collection[str], simulated: bool
) -> None:
    for path in (stage.policy.path for entrant in entrants for stage in entrant.stages):
        if problem := _misfit(describe_policy(path), arms, cameras, simulated):
            raise GazeTeachError(f"{path} does not fit the rig: {problem}")


def _misfit(
    policy: PolicyDescription, arms: ArmSettings, cameras: Collection[str], simulated: bool
) -> str:
    if policy.simulated and not simulated:
        return "it learnt from simulated demonstrations. Add --sim, or train on this rig's own"
    if missing := [name for name in policy.cameras if name not in cameras]:
        return f"it needs the camera {missing[0]}, and the rig has {', '.join(cameras) or 'none'}"
    if absent := [side for side in policy.sides if side not in arms.sides]:
        return f"it needs the {absent[0]} arm, which is not in arms.sides"
    if policy.gripper != arms.grippers.follower:
        return "it learnt with another gripper's angles. Check arms.grippers"
    return ""


def _require_hand_over(
    pick: Path, first: PolicyDescription, place: Path, second: PolicyDescription
) -> None:
    if (first.phase, second.phase) != ("pick", "place"):
        raise GazeTeachError(
            f"only a pick hands over to a place, and {pick} does the {first.phase} and {place} "
            f"the {second.phase}: check their order"
        )
    if first.sides != second.sides or first.task != second.task:
        raise GazeTeachError(f"{pick} and {place} differ in their arms or task: train them alike")


def _own_gaze_model(path: Path, policy: PolicyDescription, given: Sequence[Path]) -> Path | None:
    """The one that labelled its demonstrations, given or beside it; else one of its phase."""
    beside = [path.with_name(Path(name).name) for name in policy.gaze_models]
    named = [each for each in [*given, *beside] if each.name in policy.gaze_models]
    found = next((each for each in named if each.is_file()), None) or _of_phase(given, policy)
    if found is None and policy.recipe == "focus":
        raise GazeTeachError(
            f"{path} needs live gaze: put {', '.join(policy.gaze_models)} beside it, or name it "
            "with --gaze-model (gaze_model:=)"
        )
    return found


def _of_phase(gaze_models: Sequence[Path], policy: PolicyDescription) -> Path | None:
    for path in gaze_models:
        phase = json.loads(read_header(path, "gaze")["description"])["selection"]["phase"]
        if phase in (policy.phase, "whole"):
            return path
    return None


def _model(path: Path, kind: str) -> Model:
    return Model(path=path.resolve(), crc32=read_header(path, kind)["crc32"])


def _names(chains: Sequence[Sequence[Path]]) -> list[str]:
    """The files' own, with as many of their folders as tell them apart."""
    for depth in range(1, 4):
        parts = ((path.resolve().with_suffix("").parts[-depth:] for path in c) for c in chains)
        names = ["+".join(map("/".join, chain)) for chain in parts]
        if len(set(names)) == len(names):
            return names
    raise GazeTeachError("two checkpoints have the same name: give each once, or rename one")
