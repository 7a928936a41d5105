"""Real nodes in other processes, and a probe node that talks to them over DDS."""

import contextlib
import itertools
import os
import subprocess
import sys
import threading
import time

import rclpy
from rcl_interfaces.srv import ListParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from rgbt_tracking.nodes.runtime.process import node_command, running

RGBT = [sys.executable, "-m", "rgbt_tracking.cli.main"]
PATIENCE = 40  # seconds; only a failing test waits this long
_numbers = itertools.count()


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Poll until `condition()` is truthy, and return it."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.002)
    return result


def _check_log(path):
    print(path.read_text())  # pytest shows it when the test fails
    assert "Traceback" not in path.read_text()


class Graph(contextlib.ExitStack):
    """A ROS namespace of its own. `node` spins in the background; relative names land inside."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.namespace = f"/test_{os.getpid()}_{next(_numbers)}"
        self.node = rclpy.create_node("probe", namespace=self.namespace)
        self.callback(self.node.destroy_node)
        executor = SingleThreadedExecutor()
        executor.add_node(self.node)
        done = threading.Event()

        def spin():
            while not done.is_set():
                with contextlib.suppress(rclpy.exceptions.InvalidHandle):
                    executor.spin_once(timeout_sec=0.05)

        thread = threading.Thread(target=spin, daemon=True)
        thread.start()
        self.callback(executor.shutdown)
        self.callback(thread.join)
        self.callback(done.set)

    def run(self, command, **options):
        """Start a process; `process.output()` is what it has printed so far."""
        path = self.folder / f"process_{next(_numbers)}.log"
        self.callback(_check_log, path)
        log = self.enter_context(path.open("w"))
        process = self.enter_context(
            running(command, stdout=log, stderr=subprocess.STDOUT, **options)
        )
        process.output = path.read_text
        return process

    def start(self, name, parameters=None, ros_args=()):
        """Start one of the package's nodes in this namespace."""
        here = ["-r", f"__ns:={self.namespace}"]
        for topic in ("diagnostics", "tf", "tf_static"):
            here += ["-r", f"/{topic}:={topic}"]
        return self.run(node_command(name, parameters, [*here, *ros_args]))

    def listen(self, kind, topic, connect=True):
        """A list that grows with the topic's messages. Waits for a publisher if `connect`."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, QoSProfile(depth=1000))
        if connect:
            name = self.node.resolve_topic_name(topic)
            wait_for(lambda: self.node.count_publishers(name), f"a publisher of {topic}")
        return messages

    def publisher(self, kind, topic, qos=10, connect=True):
        """Waits for a subscriber if `connect`."""
        publisher = self.node.create_publisher(kind, topic, qos)
        if connect:
            wait_for(publisher.get_subscription_count, f"a subscriber of {topic}")
        return publisher

    def call(self, kind, service, node="", **fields):
        client = self.node.create_client(kind, service)
        wait_for(client.service_is_ready, service)
        self.meet(node or service.rpartition("/")[0] or "tracker_node")
        future = client.call_async(kind.Request(**fields))
        wait_for(future.done, f"an answer from {service}")
        return future.result()

    def meet(self, node):
        """Wait until the node knows of every endpoint that the probe has so far.

        A node drops its answer to a client that it has yet to discover, so this one asks again.
        Returns a function that waits for the node, which reads what was sent before it answers.
        """
        client = self.node.create_client(ListParameters, f"{node}/list_parameters")

        def answers(timeout):
            future = client.call_async(ListParameters.Request(prefixes=["none"]))
            answered = threading.Event()
            future.add_done_callback(lambda _: answered.set())
            return answered.wait(timeout)

        def catch_up():
            assert answers(PATIENCE), f"{node} did not answer"

        wait_for(lambda: client.service_is_ready() and answers(1), node)
        return catch_up

    def set_parameter(self, node, name, value):
        message = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[message]).results[0]
