"""What TF at 200 Hz adds to tracker_node's CPU time, while it tracks and places a target.

python benchmarks/node_transforms.py
"""

import time

from live_node import RATE, LiveNode, camera_driver
from nav_msgs.msg import Odometry

from rgbt_tracking.nodes.topics.transforms import TransformOutput
from rgbt_tracking.recordings.simulation import FIELD_OF_VIEW, Scene
from rgbt_tracking.recordings.simulation.robot import FRAME_ID, MOUNT
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.world.link import Transform

SECONDS, TICKS = 8, 600  # a multiple of both rates
LINKS = ("odom", "base_link"), ("base_link", "left_wheel"), ("base_link", "right_wheel")


def share_of_a_core(node, transforms, tf_rate):
    scene = Scene((320, 240), story=False)
    settings = {"initial_box": scene.box(0), "field_of_view": FIELD_OF_VIEW, "target_height": 1.7}
    with LiveNode(node, settings) as live:
        places = []
        live.listen(Odometry, "target/odometry", places.append, raw=True)
        live.connect()
        began, used = time.monotonic(), live.cpu_seconds()
        for tick in range(SECONDS * TICKS):
            stamp_ns = 10**12 + tick * 10**9 // TICKS
            if tf_rate and tick % (TICKS // tf_rate) == 0:
                pose = (tick / 1e4, 0, 0), (0, 0, 0, 1)
                transforms.publish([Transform(*link, stamp_ns, *pose) for link in LINKS])
            if tick % (TICKS // RATE) == 0:
                live.spin_until(0)
                # An image comes after the TF of its moment, and between two of them.
                for camera, image in zip(Camera, scene.pair(tick / TICKS).images):
                    live.cameras.outputs[camera].publish(image, stamp_ns - 12 * 10**6, FRAME_ID)
            time.sleep(max(began + tick / TICKS - time.monotonic(), 0))
        used = live.cpu_seconds() - used
        live.wait_for(lambda: places or not tf_rate)
        return used / SECONDS


if __name__ == "__main__":
    with camera_driver() as node:
        transforms = TransformOutput(node)
        transforms.publish([MOUNT], is_static=True)
        without, loaded = (share_of_a_core(node, transforms, rate) for rate in (0, 200))
    print(f"{without:.1%} of a core without TF, and {loaded:.1%} with: {loaded - without:.1%} more")
