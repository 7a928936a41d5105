"""Against servers of Nav2's real action types, where `nav2_msgs` is installed."""

import importlib.util
import signal
import time

import pytest
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from live import wait_for
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.topics.messages import header


class Tracker:
    """Stands where the tracker would be."""

    def __init__(self, graph):
        self.track = Track(id=1)
        self._tracks = graph.publisher(TrackArray, "tracks")
        self._places = graph.publisher(Odometry, "target/odometry")
        graph.callback(graph.node.create_timer(0.03, self._publish).cancel)

    def _publish(self):
        now, track = header(time.time_ns(), "odom"), self.track
        track.confidence = 1.0
        self._tracks.publish(
            TrackArray(header=now, tracks=[Track(id=9), track], primary_id=track.id)
        )
        if track.state == Track.TRACKING:
            place = Odometry(header=now)
            place.pose.pose.position.x = float(track.id)
            self._places.publish(place)


class Server:
    """Runs each goal until it is canceled, or aborts it if `aborts`."""

    def __init__(self, graph, kind, name):
        self.goals, self.running, self.aborts, self._kind = [], {}, False, kind
        accept = {"cancel_callback": lambda _: CancelResponse.ACCEPT}
        self._server = ActionServer(graph.node, kind, name, self._execute, **accept)
        graph.callback(graph.node.create_timer(0.01, self._tick).cancel)

    async def _execute(self, handle):
        self.goals.append(handle.request)
        self.running[id(handle)] = handle, (ended := Future())
        await ended
        handle.canceled() if handle.is_cancel_requested else handle.abort()
        return self._kind.Result()

    def _tick(self):
        for key, (handle, ended) in list(self.running.items()):
            if handle.is_cancel_requested or self.aborts:
                del self.running[key]
                ended.set_result(None)


def serve(graph, kind, name):
    actions = pytest.importorskip("nav2_msgs.action")
    if not hasattr(actions, kind):
        pytest.skip(f"this Nav2 has no {kind}")
    return Server(graph, getattr(actions, kind), name)


@pytest.mark.parametrize(
    ("kind", "name"), [("FollowObject", "follow_object"), ("NavigateToPose", "navigate_to_pose")]
)
def test_it_leads_cancels_resumes_and_cancels_on_exit(graph, kind, name):
    server = serve(graph, kind, name)
    process = graph.start("follow_node", {"behavior_tree": "/trees/follow_point.xml"})
    updates, tracker = graph.listen(PoseStamped, "goal_update"), Tracker(graph)
    wait_for(lambda: server.running and len(updates) > 5, "a goal")
    goal = server.goals[0]
    if kind == "FollowObject":
        assert goal.pose_topic == f"{graph.namespace}/goal_update"
    else:
        assert (goal.behavior_tree, goal.pose.pose.position.x) == ("/trees/follow_point.xml", 1)
    assert (updates[-1].header.frame_id, updates[-1].pose.position.x) == ("odom", 1)

    tracker.track = Track(id=1, state=Track.LOST)
    wait_for(lambda: not server.running, "the cancellation")
    assert "Stopped following: target 1 is lost" in process.output()
    tracker.track = Track(id=1)
    wait_for(lambda: server.running, "a second goal")
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 0
    assert len(server.goals) == 2 and not server.running


def test_it_does_not_fight_an_operator_or_a_server_that_keeps_aborting(graph):
    server = serve(graph, "FollowObject", "follow_object")
    process, tracker = graph.start("follow_node"), Tracker(graph)
    wait_for(lambda: server.running, "a goal")
    graph.call(CancelGoal, "follow_object/_action/cancel_goal", node="probe")
    wait_for(lambda: "someone canceled the goal" in process.output())
    server.aborts, tracker.track = True, Track(id=2)
    wait_for(lambda: "failed 3 times" in process.output())
    assert len(server.goals) == 1 + 3


def test_it_says_when_nothing_serves_the_chosen_action(graph):
    server = serve(graph, "NavigateToPose", "navigate_to_pose")
    process = graph.start("follow_node", {"action": "follow_object"})
    Tracker(graph)
    wait_for(
        lambda: "follow_object: is Nav2" in process.output() or "no Follow" in process.output()
    )
    assert not server.goals


@pytest.mark.skipif(importlib.util.find_spec("nav2_msgs") is not None, reason="it is installed")
def test_without_nav2_msgs_it_says_what_to_install(graph):
    process = graph.start("follow_node")
    assert process.wait(60) == 1
    assert "nav2-msgs" in process.output()
