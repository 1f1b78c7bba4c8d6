"""The one kind of error that users see."""

EXPLAINED_EXIT_CODE = 3  # a node exits so once it has printed its own line


class GazeTeachError(Exception):
    """A failure whose message is one line that names the cause and the cure."""
