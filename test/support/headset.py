"""The real relay, and what it can be connected to."""

import contextlib
import select
import socket
import threading
import time

import numpy as np

from gaze_teach_ros.headset.relay import Relay
from gaze_teach_ros.headset.settings import HeadsetSettings, ViewSettings
from gaze_teach_ros.video import encode_jpeg
from support.waiting import until


def grey(level, size_px=(64, 48)):
    return encode_jpeg(np.full((*size_px[::-1], 3), level, np.uint8), 100)


class Viewer(contextlib.ExitStack):
    """A relay, and all that it has delivered."""

    def __init__(self, port, camera="cam", fov_deg=60, **settings):
        super().__init__()
        self.samples, self.shown = [], []
        self.relay = Relay(
            HeadsetSettings(address="127.0.0.1", port=port, **settings),
            ViewSettings(camera=camera, fov_deg=fov_deg),
            self.samples.append,
            lambda shown, jpeg: self.shown.append((shown, jpeg)),
        )
        self.callback(self.relay.close)

    def display(self, jpeg):
        """Offer it, as a camera would, until it has been shown."""

        def is_shown():
            self.relay.offer(time.time_ns(), jpeg)
            return any(each == jpeg for _, each in self.shown[before:])

        before = len(self.shown)
        until(is_shown, "the picture")

    @contextlib.contextmanager
    def filming(self, jpeg):
        stop = threading.Event()

        def film():
            while not stop.wait(0.02):
                self.relay.offer(time.time_ns(), jpeg)

        self.display(jpeg)
        threading.Thread(target=film, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def says(self, name, words):
        def message():
            return next(each.message for each in self.relay.health() if each.name == name)

        until(lambda: words in message(), message)


class Cable(contextlib.ExitStack):
    """A TCP proxy that can stall, or be pulled. `carried` is all that has crossed it."""

    def __init__(self, far_port):
        super().__init__()
        self.far_port, self.carried = far_port, bytearray()
        self.stalled = self._closed = False
        self._listener = self.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port = self._listener.getsockname()[1]
        thread = threading.Thread(target=self._serve)
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, self, "_closed", True)

    def _serve(self):
        while not self._closed:
            if select.select([self._listener], [], [], 0.02)[0]:
                with (
                    contextlib.suppress(OSError),
                    self._listener.accept()[0] as near,
                    socket.create_connection(("127.0.0.1", self.far_port)) as far,
                ):
                    self._carry(near, far)

    def _carry(self, near, far):
        for end in (near, far):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while not self._closed:
            for end in select.select([near, far], [], [], 0.02)[0]:
                while self.stalled and not self._closed:
                    time.sleep(0.002)
                if not (data := end.recv(2**16)):
                    return
                self.carried += data
                (far if end is near else near).sendall(data)
