"""Named QoS profiles."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Results and commands. A reliable publisher serves both kinds of subscriber.
RELIABLE = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)

# Small inputs. A best-effort subscriber hears both kinds of publisher.
BEST_EFFORT = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

# Enough to see, and so to count, the frames that pass while a node is busy.
IMAGE_DEPTH = 5


def image_qos(reliable: bool = True) -> QoSProfile:
    policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=IMAGE_DEPTH, reliability=policy)
