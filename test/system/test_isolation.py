"""By default nothing leaves the machine."""

import subprocess
import sys

import pytest

from gaze_teach_ros.bringup import domain
from support.hosts import can_make_hosts, two_hosts

NODE = """import rclpy; rclpy.init(); node = rclpy.create_node("alone")
print(open("/proc/net/igmp").read().partition("cable")[2])"""
DISCOVERY_GROUP = "0100FFEF"  # 239.255.0.1


@pytest.mark.parametrize("subnet", [False, True])
def test_our_profile_alone_keeps_discovery_off_the_network(subnet):
    """Humble's ROS_LOCALHOST_ONLY adds a transport, and leaves a profile's own as they are."""
    if not can_make_hosts():
        pytest.skip("needs user namespaces, /dev/net/tun and iproute2")
    environment = domain.environment(0, subnet, simulated=True)
    environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    with two_hosts(0, 0) as (host, _):
        command = [*map(str, host), sys.executable, "-c", NODE]
        groups = subprocess.check_output(command, env=environment, text=True)
    assert (DISCOVERY_GROUP in groups) == subnet
