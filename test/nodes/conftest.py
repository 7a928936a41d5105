import importlib.util

import pytest

collect_ignore_glob = [] if importlib.util.find_spec("rclpy") else ["*"]


@pytest.fixture(scope="session")
def ros():
    """rclpy, in a domain of its own on this machine."""
    from rgbt_tracking.nodes.runtime.process import isolate, use_shared_memory
    from rgbt_tracking.nodes.runtime.session import ros_session

    isolate()
    use_shared_memory()
    with ros_session():
        yield


@pytest.fixture
def graph(ros, tmp_path):
    from live import Graph

    with Graph(tmp_path) as graph:
        yield graph


@pytest.fixture
def rig(graph):
    """tracker_node, following the simulated target."""
    from live_rig import Rig, on_target

    rig = Rig(graph, graph.start("tracker_node", on_target()))
    rig.show(3)
    return rig
