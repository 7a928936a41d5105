"""Unexpected exceptions, which must not take every target down with the node."""

import traceback

from rclpy.node import Node


def logged_fault(node: Node, what: str, error: Exception) -> str:
    """Logs the traceback, and returns a line for the user that says `what` went wrong."""
    node.get_logger().error("".join(traceback.format_exception(error)), throttle_duration_sec=10)
    return f"{what} ({error!r}); please report this"
