"""One goal of an action, from when it is sent until it has ended."""

from __future__ import annotations

import time
import uuid
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from unique_identifier_msgs.msg import UUID

PATIENCE = 3.0  # s for the server's answer
CANCEL_AGAIN = 0.5  # s


class ActionGoal:
    """One goal of a ROS action.

    Its futures are polled, as their callbacks are lost if the executor ends first.
    """

    def __init__(self, client: ActionClient, request: Any) -> None:
        self.is_called_off = False  # by us
        self.was_canceled = False
        self.sent = time.monotonic()
        self._client = client
        goal_id = UUID(uuid=list(uuid.uuid4().bytes))
        self._handle = ClientGoalHandle(client, goal_id, None)  # for cancelling, answered or not
        self._answer = client.send_goal_async(request, goal_uuid=goal_id)
        self._answer.add_done_callback(self._on_answer)
        self._result: Any = None
        self._cancel_due = 0.0

    def call_off(self) -> None:
        """Call until it has ended: a request to cancel may overtake the goal, or be lost."""
        self.is_called_off = True
        if time.monotonic() >= self._cancel_due and self._client.server_is_ready():
            self._cancel_due = time.monotonic() + CANCEL_AGAIN
            self._handle.cancel_goal_async()

    def ending(self) -> str:
        """How it has ended; empty while it runs."""
        if self._result and self._result.done():
            return self._outcome(self._result.result())
        if not self._client.server_is_ready():
            return "its server went away"
        if not self._answer.done():
            return "it was not answered" if time.monotonic() - self.sent > PATIENCE else ""
        if not self._answer.result().accepted:
            return "it was rejected"
        self._result = self._result or self._answer.result().get_result_async()
        return ""

    def _on_answer(self, _: Any) -> None:
        if self.is_called_off:
            self._handle.cancel_goal_async()

    def _outcome(self, answer: Any) -> str:
        self.was_canceled = answer.status == GoalStatus.STATUS_CANCELED
        verb = "was aborted" if answer.status == GoalStatus.STATUS_ABORTED else "ended"
        reason = getattr(answer.result, "error_msg", "")  # Humble's results have none
        return f"it {verb} ({reason})" if reason else f"it {verb}"
