"""A simulated gimbal in a closed loop through the real tracker_node and gimbal_node.

The test owns the clock and waits for both nodes at each step, so a busy machine changes nothing.
"""

import math
from collections import deque

from geometry_msgs.msg import PoseStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from live import wait_for
from live_rig import RATE, Rig, stamp_ns
from rgbt_tracking.msg import Box, TrackArray
from rgbt_tracking.nodes.gimbal_node import COMMANDS
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.gimbal import SimulatedGimbal, angle_between
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.srv import StartTrack

DELAY = 3  # frames from exposure to publication
SIMULATED = {"use_sim_time": True}
OWN_CLOCK = ["-r", "/clock:=clock"]
RELAYED = ["-r", "tracks:=relayed_tracks"]  # or the nodes might find each other after the run


class Loop:
    """`film` may be replaced: it gives the images for a time and a view, or None for none."""

    def __init__(self, graph, path, tilt_counts=1):
        self.graph, self.path, self._tilt_counts = graph, path, tilt_counts
        self.scene = Scene((320, 240), path=path, story=False)
        self.film = lambda seconds, view: self.scene.pair(seconds, view).images
        self.on_frame = lambda index, view: None
        self.views, self.errors = [], []  # at each step, in radians and degrees
        self._gimbal, self._exposed = SimulatedGimbal(), deque()
        optics = {"field_of_view": FIELD_OF_VIEW, "target_height": 1.7}
        self.tracker = graph.start("tracker_node", SIMULATED | optics, OWN_CLOCK)
        self.steering = graph.start("gimbal_node", SIMULATED, [*OWN_CLOCK, *RELAYED])
        self._clock = graph.publisher(Clock, "clock")
        self._joints = graph.publisher(JointState, "joint_states")
        self._relay = graph.publisher(TrackArray, "relayed_tracks")
        self.commands = graph.listen(Float64MultiArray, COMMANDS)
        self.poses = graph.listen(PoseStamped, "target/pose")
        self.rig = Rig(graph, self.tracker)
        self._catch_up = graph.meet("gimbal_node")
        self.tracks, self._relayed, self._obeyed = self.rig.tracks, 0, 0
        # Simulated time runs as fast as it can, so a late discovery would miss the whole run.
        wait_for(self._joints.get_subscription_count, "the gimbal's subscriptions")
        wait_for(lambda: self._clock.get_subscription_count() > 1, "both nodes' clocks")
        wait_for(lambda: self.step() or self.tracks, "the first tracks")

    @property
    def seconds(self):
        return len(self.views) / RATE

    def start(self, box=None, **fields):
        """By default, on the target in the last frame that was published."""
        index = len(self.views) - 1 - DELAY
        box = box or self.scene.box(index / RATE, self.views[index])
        box, stamp = (
            Box(**dict(zip(box._fields, map(float, box)))),
            header(stamp_ns(index), "").stamp,
        )
        answer = self.graph.call(StartTrack, "start_track", box=box, stamp=stamp, **fields)
        assert answer.success, answer.message
        return answer.id

    def run(self, seconds):
        for _ in range(round(seconds * RATE)):
            self.step()

    def run_until(self, condition, seconds=10):
        deadline = self.seconds + seconds
        while not condition():
            assert self.seconds < deadline, "it never happened"
            self.step()

    def step(self):
        index, seconds = len(self.views), self.seconds
        stamped, (pan, tilt) = header(stamp_ns(index), ""), self._gimbal.advance(seconds)
        view = pan, tilt * self._tilt_counts
        self.views.append(view)
        self.errors.append(angle_between(view, self.path(seconds)))
        self._clock.publish(Clock(clock=stamped.stamp))
        self._exposed.append(self.film(seconds, view))
        images = self._exposed.popleft() if index >= DELAY else None
        taken = stamp_ns(index - DELAY)
        self.rig.send(
            Frame(c, image, taken, 0, "optical") for c, image in zip(Camera, images or ())
        )
        if images:
            self.on_frame(index - DELAY, self.views[index - DELAY])
        for message in self.tracks[self._relayed :]:
            self._relay.publish(message)
            self._relayed += 1
        self._joints.publish(JointState(header=stamped, name=["pan", "tilt"], position=[pan, tilt]))
        self._catch_up()
        if len(self.commands) > self._obeyed:
            self._obeyed = len(self.commands)
            self._gimbal.command(tuple(self.commands[-1].data), seconds)

    def degrees_moved_since(self, index):
        return max(angle_between(self.views[index], view) for view in self.views[index:])


def standing(left, up=0.0):
    """A path, from degrees."""
    return lambda _: (math.radians(left), math.radians(up))
