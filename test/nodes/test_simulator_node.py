import time

import numpy as np
from sensor_msgs.msg import Image, JointState

from live import wait_for
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.decoding.encodings import raw_pixels
from rgbt_tracking.rig.frame import stamp_ns_of


def test_it_stamps_by_the_clock_and_turns_with_the_gimbal(graph):
    began_ns = time.time_ns()
    graph.start("simulator_node")
    graph.listen(Image, "color/image")
    images = graph.listen(Image, "thermal/image")
    first = wait_for(lambda: images, "an image")[0]
    assert began_ns < stamp_ns_of(first.header.stamp) < time.time_ns()

    def shows(view, image):
        """The walkers are too small to move the median, and the noise is under 16 counts."""
        return np.median(abs(raw_pixels(image) - scene.pair(0, view).thermal.astype(int))) < 16

    scene, turned = Scene(), (0.5, -0.2)
    assert shows((0.0, 0.0), first) and not shows(turned, first)
    joints = graph.publisher(JointState, "joint_states")
    angles = JointState(name=["pan", "tilt"], position=turned)
    wait_for(lambda: joints.publish(angles) or shows(turned, images[-1]), "the turn")
