"""YAML that people write: read, validated, and every fault reported in one line."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from gaze_teach_ros.errors import GazeTeachError

MAX_BYTES = 256_000
_MAX_NODES = 50_000

ModelT = TypeVar("ModelT", bound=BaseModel)


class Settings(BaseModel):
    """Immutable settings in which a mistyped key is an error."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _choice_in_any_spelling(cls, typed: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(typed, str) and get_origin(kind) is Literal:
            return {_bare(str(name)): name for name in get_args(kind)}.get(_bare(typed), typed)
        return typed


class _Loader(yaml.SafeLoader):
    """Leaves every scalar as it was typed, for the model to convert, and refuses repeated keys.

    YAML's own guesses make `no` false, `010` eight and `3553:001` a base-60 number.
    """

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"'{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("bool", "float", "int", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def read_mapping(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GazeTeachError(f"{path} is over {MAX_BYTES // 1000} kB: is it the right file?")
        content = yaml.load(path.read_bytes(), _Loader) or {}
    except OSError as error:
        raise GazeTeachError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        unseen = "\u00a0".encode() in path.read_bytes() or "\\t" in str(error.problem)
        cure = "; retype its tabs and no-break spaces as plain spaces" * unseen
        raise GazeTeachError(
            f"{path}, line {line}: not valid YAML: {error.problem}{cure}"
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise GazeTeachError(f"{path} is not YAML text: save it as UTF-8") from None
    if not isinstance(content, dict):
        raise GazeTeachError(f"{path} must hold 'key: value' lines")
    _refuse_runaway_aliases(content, path)
    return content


def _refuse_runaway_aliases(content: dict[str, Any], path: Path) -> None:
    waiting: list[Any] = [content]
    for _ in range(_MAX_NODES):
        if not waiting:
            return
        value = waiting.pop()
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)
    raise GazeTeachError(f"{path} expands to over {_MAX_NODES} values: check its aliases")


def merged(base: Any, own: Any) -> Any:
    """`own` wins, key by key at every depth."""
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: merged(base.get(key), value) for key, value in own.items()}


def validate(model: type[ModelT], content: object, source: Path | str) -> ModelT:
    try:
        return model.model_validate(content)
    except ValidationError as invalid:
        # A mistyped key also shows as a missing one; the typo is the better clue.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
        problem = error["msg"].removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            problem = "unknown setting" + _nearest_key(model, str(error["loc"][-1]))
        elif isinstance(error["input"], str) and error["type"] != "value_error":
            problem += f", not {error['input'][:40]!r}"
        raise GazeTeachError(": ".join(filter(None, [str(source), place, problem]))) from None


def _nearest_key(model: type[BaseModel], typed: str) -> str:
    schema = model.model_json_schema()
    parts = [schema, *schema.get("$defs", {}).values()]
    keys = [key for part in parts for key in part.get("properties", {}) if key != typed]
    matches = difflib.get_close_matches(typed.lower(), keys, n=1)
    return f"; did you mean '{matches[0]}'?" if matches else ""


def choose(typed: str, known: Iterable[str], what: str) -> str:
    """The known name that `typed` spells, whatever its letter case and word separators."""
    names = {_bare(name): name for name in known}
    if _bare(typed) not in names:
        raise GazeTeachError(f"unknown {what} {typed!r}: choose from {', '.join(names.values())}")
    return names[_bare(typed)]


def _bare(name: str) -> str:
    return name.strip().casefold().replace("-", "_").replace(" ", "_")


def dump(content: object) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
