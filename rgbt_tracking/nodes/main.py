"""The executables. Light, so that signals and threads are settled before NumPy and ROS load."""

from __future__ import annotations

import importlib
import signal
import sys
import threading
from functools import partial

from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.process import (
    shrink_shared_memory,
    tune_process,
    use_shared_memory,
)

# Two publish images. `mavlink_node` must be found at once, or a simulated camera misses its turns.
_USE_PROFILE = "tracker_node", "simulator_node", "mavlink_node"


def run(name: str) -> int:
    """Spin the node in module `name` (`gimbal_node` holds `GimbalNode`) until a signal comes."""
    if {"-h", "--help"} & set(sys.argv):
        print(f"usage: {name} [--ros-args [-p NAME:=VALUE] [-r TOPIC:=TOPIC] [--params-file FILE]]")
        return 0
    stop = threading.Event()
    # rclpy's own handlers would end the context before a node could publish its last word.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    tune_process()
    if name in _USE_PROFILE:
        use_shared_memory()
    shrink_shared_memory()
    from rgbt_tracking.nodes.runtime.session import ros_session, spin

    try:
        module = importlib.import_module(f"rgbt_tracking.nodes.{name}")
        with ros_session(sys.argv):
            node = getattr(module, name.title().replace("_", ""))()
            try:
                spin(node, until=stop.is_set)
            finally:
                node.destroy_node()
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    finally:
        # Python restores the default, fatal handlers while it shuts down.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
    return 0


tracker_node = partial(run, "tracker_node")
gimbal_node = partial(run, "gimbal_node")
gimbal_watchdog_node = partial(run, "gimbal_watchdog_node")
detections_node = partial(run, "detections_node")
follow_node = partial(run, "follow_node")
mavlink_node = partial(run, "mavlink_node")
simulator_node = partial(run, "simulator_node")

if __name__ == "__main__":
    sys.exit(run(sys.argv.pop(1)))
