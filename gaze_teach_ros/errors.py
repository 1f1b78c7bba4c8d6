"""The one kind of error that users see."""


class GazeTeachError(Exception):
    """A failure whose message is one line that names the cause and the cure."""
