"""What pages post."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any, TypeVar

from aiohttp import web
from pydantic import Field, ValidationError

from gaze_teach_ros.errors import GazeTeachError
from gaze_teach_ros.yaml_files import Settings

Act = Callable[[str, str, int], Awaitable[None]]  # action, text, trial; raises a refusal
BodyT = TypeVar("BodyT", bound=Settings)


class Action(Settings):
    action: str
    place: str = ""
    text: str = ""
    trial: int = Field(default=0, ge=0, le=65535)
    hands_clear: bool = False

    def require_hands_clear(self, moving: Collection[str]) -> None:
        if self.action in moving and not self.hands_clear:
            raise GazeTeachError("confirm that all hands are clear")


async def body_of(request: web.Request, model: type[BodyT]) -> BodyT:
    return validated(model.model_validate_json, await request.read())


def validated(validate: Callable[[Any], BodyT], content: Any) -> BodyT:
    try:
        return validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise GazeTeachError(": ".join(map(str, [*problem["loc"], problem["msg"]]))) from None
