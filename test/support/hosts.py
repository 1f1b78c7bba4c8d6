"""Two machines, as network namespaces joined by a cable that delays and loses packets.

Run as a program, this is one end of that cable. It needs no netem in the kernel.
"""

import contextlib
import fcntl
import os
import random
import select
import socket
import struct
import subprocess
import sys
import time
from collections import deque

_TUNSETIFF, _TAP_WITHOUT_HEADER = 0x400454CA, 0x1002
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]


def can_make_hosts():
    probe = [*_UNSHARE, "ip", "tuntap", "add", "mode", "tap", "name", "cable"]
    return subprocess.run(probe, capture_output=True).returncode == 0


@contextlib.contextmanager
def two_hosts(delay_s, loss):
    """For each, the words that run a command there. Neither has a way to anywhere else."""
    with contextlib.ExitStack() as held:
        prefixes = []
        for number, end in enumerate(socket.socketpair(type=socket.SOCK_SEQPACKET), 1):
            command = [*_UNSHARE, sys.executable, __file__, number, delay_s, loss]
            host = subprocess.Popen(
                list(map(str, command)), stdin=held.enter_context(end), stdout=subprocess.PIPE
            )
            held.callback(host.wait)
            held.callback(host.kill)
            assert held.enter_context(host.stdout).readline()
            prefixes.append(["nsenter", "-t", host.pid, "-U", "-n", "-m", "--preserve-credentials"])
        yield prefixes


def _be_host(number, delay_s, loss):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, _TUNSETIFF, struct.pack("16sH22x", b"cable", _TAP_WITHOUT_HEADER))
    for line in (
        "mount -t tmpfs own /dev/shm",  # or DDS could go round the cable
        "ip link set lo up",
        f"ip address add 10.77.0.{number}/24 dev cable",
        "ip link set cable up",
        "ip route add 224.0.0.0/4 dev cable",
    ):
        subprocess.run(line.split(), check=True)
    print("up", flush=True)
    cable, rng, on_the_way = socket.socket(fileno=0), random.Random(number), deque()
    while True:
        wait_s = max(on_the_way[0][0] - time.monotonic(), 0) if on_the_way else None
        ready = select.select([tap, cable], [], [], wait_s)[0]
        if tap in ready and (frame := os.read(tap, 2000)) and rng.random() >= loss:
            on_the_way.append((time.monotonic() + delay_s, frame))
        if cable in ready:
            os.write(tap, cable.recv(2000))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            with contextlib.suppress(BlockingIOError):  # a full queue loses it, as a switch would
                cable.send(on_the_way[0][1], socket.MSG_DONTWAIT)
            on_the_way.popleft()


if __name__ == "__main__":
    _be_host(int(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3]))
