"""A node of the test's own, in a run's domain."""

import os
import sys
import threading

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile

from gaze_teach_ros.srv import OperatorAction
from support.waiting import PATIENCE_S, until

os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)


class Probe:
    def __init__(self, domain):
        self._context = rclpy.Context()
        self._context.init(domain_id=domain)
        self.node = rclpy.create_node("probe", context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()
        self._clients = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def listen(self, kind, topic, latched=False):
        """A list that grows as messages arrive."""
        heard = []
        durability = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        qos = QoSProfile(depth=1000, durability=durability)
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 100)
        until(publisher.get_subscription_count, f"a subscriber to {topic}")
        return publisher

    def call(self, kind, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        assert self._clients[name].wait_for_service(PATIENCE_S), name
        answer = self._clients[name].call_async(kind.Request(**fields))
        until(answer.done, f"an answer from {name}")
        return answer.result()

    def act(self, action, **fields):
        return self.call(OperatorAction, f"/trial/{action}", **fields)

    def _spin(self):
        while not self._stop.is_set():
            self._executor.spin_once(timeout_sec=0.05)
