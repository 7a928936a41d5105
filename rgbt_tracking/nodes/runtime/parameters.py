"""A node's ROS parameters, made from a `Settings` declaration."""

from __future__ import annotations

import itertools
import math
import sys
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from rgbt_tracking.config_file import ROS_OWN, settings_headed
from rgbt_tracking.errors import InputError
from rgbt_tracking.nodes.runtime.rclpy_private import parameter_overrides
from rgbt_tracking.settings import Declaration, Settings

S = TypeVar("S", bound=Settings)


class Parameters(Generic[S]):
    """Declares every setting on `node`, and keeps `settings` current.

    `on_change` gets the new settings before they take effect, and may refuse with InputError.
    A node that moves something is `strict`: it refuses a name that seems to be meant for it.
    """

    def __init__(
        self,
        node: Node,
        defaults: S,
        on_change: Callable[[S], None] = lambda _: None,
        strict: bool = False,
    ) -> None:
        self._on_change = on_change
        self._names = {name for name, _, _ in defaults.entries()}
        given = parameter_overrides(node)
        self.settings = defaults.updated(self._ours(list(given.values())))
        for name in sorted(given.keys() - self._names):
            if not name.startswith(ROS_OWN):
                try:
                    defaults.updated({name: None})
                except InputError as error:
                    if strict and defaults.seems_to_mean(name):
                        raise
                    # Not fatal: a `/**` section serves other nodes too.
                    node.get_logger().warning(f"Ignoring {error}")
        if problem := _misheaded_file(node, set(given)):
            if strict:
                raise InputError(problem)
            node.get_logger().warning(problem)
        for name, declaration, value in self.settings.entries():
            plain = list(value) if isinstance(value, tuple) else value
            node.declare_parameter(name, plain, _describe(declaration), ignore_override=True)
        node.add_on_set_parameters_callback(self._set)

    def _ours(self, parameters: list[Parameter]) -> dict[str, Any]:
        # An empty list reaches us as no value at all.
        return {
            p.name: () if p.value is None else p.value for p in parameters if p.name in self._names
        }

    def _set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            settings = self.settings.updated(self._ours(parameters))
            if settings != self.settings:
                self._on_change(settings)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.settings = settings
        return SetParametersResult(successful=True)


def _misheaded_file(node: Node, given: set[str]) -> str:
    """rcl passes over a section that names the node without its namespace, and says nothing."""
    name = node.get_name()
    for flag, path in itertools.pairwise(sys.argv):
        if flag == "--params-file" and settings_headed(path, name) - given:
            return (
                f"{path} is headed {name}, which does not reach "
                f"{node.get_fully_qualified_name()}; head it /**/{name}"
            )
    return ""


def _describe(declaration: Declaration) -> ParameterDescriptor:
    unit = f" [{declaration.unit}]" if declaration.unit else ""
    descriptor = ParameterDescriptor(
        description=declaration.help + unit,
        additional_constraints=", ".join(declaration.choices),
        dynamic_typing=True,  # users write 1 for 1.0; the declaration checks the type
    )
    low, high = declaration.low, declaration.high
    if math.isfinite(low) and math.isfinite(high):
        if type(declaration.default) is int:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
        elif type(declaration.default) is float:
            limits = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [limits]
    return descriptor
