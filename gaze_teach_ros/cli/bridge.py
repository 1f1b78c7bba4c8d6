"""`gaze-teach vive-bridge` and `gaze-teach markers`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaze_teach_ros.headset.link import PORT


def vive_bridge(
    sranipal: Annotated[Path, Option(help="The folder with SRanipal.dll.")] = Path(),
    listen: Annotated[
        str, Option(help="This PC's address on the lab's network; needs --secret-file.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = PORT,
    secret_file: Annotated[
        Path | None, Option(help="Holds the shared secret; made if it is missing.")
    ] = None,
) -> None:
    """Serve a VIVE Pro Eye to the ROS side. Run it on the headset's Windows PC."""
    import contextlib
    import functools
    import signal
    import threading

    from gaze_teach_ros.headset.bridge import Bridge
    from gaze_teach_ros.headset.door import Door
    from gaze_teach_ros.headset.link import create_secret, read_secret
    from gaze_teach_ros.headset.sranipal import Sranipal
    from gaze_teach_ros.headset.steamvr import Overlay, TrackedCamera

    say = functools.partial(print, flush=True)
    if secret_file and not secret_file.expanduser().exists():
        create_secret(secret_file.expanduser())
        say(f"Made {secret_file}: copy it to the ROS PC, and name it in headset.secret_file.")
    with (
        contextlib.closing(Door(listen, port, read_secret(secret_file), say)) as door,
        contextlib.closing(Overlay()) as overlay,
    ):
        tracker = Sranipal(sranipal.expanduser())
        # Said first, because a library that does not match its runtime crashes the process.
        say(f"Starting SRanipal {tracker.version()}, which can take 10 s.")
        bridge = Bridge(door, overlay, tracker, TrackedCamera(overlay.system), say)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        say(f"Listening on {listen}, port {door.port}. Ctrl-C stops the bridge.")
        bridge.run(stop)
        say("Stopped." if stop.is_set() else "SteamVR has quit.")


def markers(
    folder: Annotated[Path, Argument(help="Where to put the two pictures.")] = Path(),
) -> None:
    """Write the gaze check's sheet and the desk marker, to print on A4 or Letter paper."""
    import cv2

    from gaze_teach_ros.gaze import targets

    folder.mkdir(parents=True, exist_ok=True)
    for name, page in (("gaze_check", targets.SHEET), ("desk_marker", targets.DESK)):
        path = folder / f"{name}.png"
        path.write_bytes(cv2.imencode(".png", page.draw(px_per_mm=10))[1].tobytes())
        print(path)


COMMANDS = (vive_bridge, markers)
