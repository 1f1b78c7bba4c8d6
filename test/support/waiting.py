import time

PATIENCE_S = 90


def until(condition, what="the condition", patience_s=PATIENCE_S):
    """The condition's first true value. The patience only bounds a failure."""
    deadline_s = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline_s, (
            f"gave up waiting for {what() if callable(what) else what}"
        )
        time.sleep(0.01)
    return value
