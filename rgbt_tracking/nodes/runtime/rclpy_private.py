"""Every private name of rclpy that is used. All are there from Humble to Lyrical."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.lifecycle import LifecycleNode
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.subscription import Subscription


def parameter_overrides(node: Node) -> dict[str, Parameter]:
    """All that the node was given, declared or not."""
    return dict(node._parameter_overrides)


def take_message(subscription: Subscription) -> tuple[Any, Any] | None:
    """The oldest waiting message and its info, without the executor."""
    with subscription.handle:
        taken: tuple[Any, Any] | None
        taken = subscription.handle.take_message(subscription.msg_type, False)
    return taken


def survive_wrong_transitions(node: LifecycleNode, on_refusal: Callable[[str], None]) -> None:
    """rclpy lets a request such as `configure`, sent to an active node, end the process.

    `on_refusal` gets the state that the node is in.
    """
    change_state = node._service_change_state.callback

    def guarded(request: Any, response: Any) -> Any:
        try:
            return change_state(request, response)
        except RuntimeError:
            on_refusal(node._state_machine.current_state[1])
            return response

    node._service_change_state.callback = guarded
