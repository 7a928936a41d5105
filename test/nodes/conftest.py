import pytest


@pytest.fixture(scope="session")
def ros():
    """rclpy, in a domain of its own on this machine."""
    pytest.importorskip("rclpy")
    from rgbt_tracking.nodes.process import isolate, use_shared_memory
    from rgbt_tracking.nodes.session import ros_session

    isolate()
    use_shared_memory()
    with ros_session():
        yield


@pytest.fixture
def graph(ros, tmp_path):
    from live import Graph

    with Graph(tmp_path) as graph:
        yield graph
