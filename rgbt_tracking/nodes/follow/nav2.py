"""Keeps one Nav2 goal running while there is someone to follow, and none otherwise."""

from __future__ import annotations

import time
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from rclpy.node import Node

from rgbt_tracking.errors import InputError
from rgbt_tracking.guidance.following import Following, Goal
from rgbt_tracking.nodes.follow.action_goal import ActionGoal
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.nodes.topics.qos import RELIABLE
from rgbt_tracking.world.quaternions import about_z

try:
    from nav2_msgs import action as actions
except ImportError as error:
    raise InputError("nav2_msgs is missing: apt install ros-$ROS_DISTRO-nav2-msgs") from error

ACTIONS = {"follow_object": "FollowObject", "navigate_to_pose": "NavigateToPose"}  # best first
RETRY_AFTER = 1.0  # s
MOST_FAILURES = 3  # in a row
SOUND_RUN = 10.0  # s; a goal that lasted so long begins the count again


class Nav2:
    """Sends, updates and cancels the goal of a Nav2 action.

    Both actions read the target's newer poses from `goal_update`.
    """

    def __init__(self, node: Node, following: Following) -> None:
        self._node, self._following = node, following
        self._updates = node.create_publisher(PoseStamped, "goal_update", RELIABLE)
        self._clients = {
            name: ActionClient(node, getattr(actions, kind), name)
            for name, kind in ACTIONS.items()
            if hasattr(actions, kind)  # Humble and Kilted have no FollowObject
        }
        self._action_goal: ActionGoal | None = None
        self._goal: Goal | None = None
        self._failures = 0
        self._retry_at = 0.0

    @property
    def is_idle(self) -> bool:
        return self._action_goal is None

    def drive(self, goal: Goal | None) -> None:
        if self._action_goal and (ending := self._action_goal.ending()):
            action_goal, self._action_goal = self._action_goal, None
            if not action_goal.is_called_off:
                self._note_failure(action_goal, ending)
                return
        if goal and goal is not self._goal:
            self._updates.publish(_pose(goal))
        self._goal = goal
        if self._action_goal and (self._action_goal.is_called_off or not goal):
            self._action_goal.call_off()
        elif goal and not self._action_goal and time.monotonic() >= self._retry_at:
            try:
                self._action_goal = self._send(goal)
            except InputError as error:
                self._retry_at = time.monotonic() + RETRY_AFTER
                self._node.get_logger().warning(str(error), throttle_duration_sec=10.0)

    def _note_failure(self, action_goal: ActionGoal, ending: str) -> None:
        """Whoever cancels or keeps replacing our goal wants the robot, and is not fought."""
        action_goal.call_off()  # in case its server is only out of reach
        now = time.monotonic()
        self._failures = 1 if now - action_goal.sent > SOUND_RUN else self._failures + 1
        self._retry_at = now + RETRY_AFTER
        if action_goal.was_canceled or self._failures >= MOST_FAILURES:
            self._failures = 0
            failed = f"Nav2's goal failed {MOST_FAILURES} times, and last {ending}"
            self._following.dismiss(
                "someone canceled the goal" if action_goal.was_canceled else failed
            )
        else:
            self._node.get_logger().warning(f"Nav2's goal will be sent again: {ending}")

    def _send(self, goal: Goal) -> ActionGoal:
        settings = self._following.settings
        wanted = [name for name in self._clients if settings.action in ("auto", name)]
        if not wanted:
            raise InputError("This Nav2 has no FollowObject: set action to auto")
        name = next((name for name in wanted if self._clients[name].server_is_ready()), None)
        if name is None:
            served = " or ".join(map(self._node.resolve_topic_name, wanted))
            raise InputError(f"Nothing serves {served}: is Nav2 running?")
        if name == "follow_object":
            request = actions.FollowObject.Goal(pose_topic=self._updates.topic_name)
        else:
            tree = settings.behavior_tree or _follow_point_tree()
            request = actions.NavigateToPose.Goal(pose=_pose(goal), behavior_tree=tree)
        self._node.get_logger().info(f"Sending a goal to {name}")
        return ActionGoal(self._clients[name], request)


def _pose(goal: Goal) -> PoseStamped:
    message = PoseStamped(header=header(goal.stamp_ns, goal.frame_id))
    p, q = message.pose.position, message.pose.orientation
    p.x, p.y, p.z = goal.point
    q.x, q.y, q.z, q.w = about_z(goal.heading)
    return message


def _follow_point_tree() -> str:
    """Nav2's default tree would read no updates, and drive right up to the person."""
    try:
        folder = Path(get_package_share_directory("nav2_bt_navigator"))
    except (KeyError, OSError):
        raise InputError(
            "nav2_bt_navigator is not installed here: set behavior_tree to the path of its "
            "follow_point.xml on Nav2's machine"
        ) from None
    return str(folder / "behavior_trees" / "follow_point.xml")
