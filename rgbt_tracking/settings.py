"""How a setting is declared.

ROS parameters, `--config`, validation and the reference page all read these declarations.
"""

from __future__ import annotations

import dataclasses
import difflib
import math
import numbers
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from rgbt_tracking.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Declaration:
    """One setting. Its type is its default's; a tuple is a list of floats, empty when unset."""

    default: Any
    help: str
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    length: int = 0

    def checked(self, name: str, value: Any) -> Any:
        """The value in the declared type: `1` passes for `1.0`, and a matrix for a flat list."""
        if isinstance(self.default, tuple):
            items = np.asarray(value, object).ravel()
            if len(items) not in (0, self.length):
                raise InputError(f"{name} takes {self.length} numbers, not {value!r}")
            return tuple(float(self._number(name, item)) for item in items)
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise InputError(f"{name} is true or false, not {value!r}")
            return value
        if isinstance(self.default, str):
            if not isinstance(value, str) or (self.choices and value not in self.choices):
                raise InputError(f"{name} is {' or '.join(self.choices) or 'text'}, not {value!r}")
            return value
        number = self._number(name, value)
        if isinstance(self.default, int) and number != int(number):
            raise InputError(f"{name} is a whole number, not {value!r}")
        return type(self.default)(number)

    def _number(self, name: str, value: Any) -> Any:
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise InputError(f"{name} takes numbers, not {value!r}")
        number: Any = value
        if not abs(number) < 1e300:
            raise InputError(f"{name} takes finite numbers, not {value!r}")
        if not self.low <= number <= self.high:
            raise InputError(f"{name} is from {self.low:g} to {self.high:g}, not {value!r}")
        return number


def setting(default: T, help: str, **limits: Any) -> T:
    """Declare a field of a `Settings` dataclass. `limits` are `Declaration`'s other fields."""
    declaration = Declaration(default, help, **limits)
    return dataclasses.field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Checked, immutable settings. A field that holds `Settings` is a group: `group.name`."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if declaration := field.metadata.get("declaration"):
                value = declaration.checked(field.name, getattr(self, field.name))
                object.__setattr__(self, field.name, value)

    def entries(self, prefix: str = "") -> Iterator[tuple[str, Declaration, Any]]:
        """Every setting as its dotted name, its declaration and its value."""
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Settings):
                yield from value.entries(f"{prefix}{field.name}.")
            else:
                yield prefix + field.name, field.metadata["declaration"], value

    def changes(self) -> dict[str, Any]:
        """The settings that are not at their defaults, by dotted name."""
        return {name: value for name, each, value in self.entries() if value != each.default}

    def updated(self: S, changes: Mapping[str, Any]) -> S:
        """A copy with these changes, given by dotted names or as nested mappings."""
        declarations = {name: declaration for name, declaration, _ in self.entries()}
        values = {}
        for name, value in dotted(changes):
            if name not in declarations:
                close = difflib.get_close_matches(name, declarations, n=1)
                hint = f"; did you mean {close[0]}?" if close else ""
                raise InputError(f"unknown setting {name!r}{hint}")
            values[name] = declarations[name].checked(name, value)
        return self._replaced(values, "")

    def seems_to_mean(self, unknown: str) -> bool:
        """Whether a name lies in one of these groups, or is a slip away from a group or a name."""
        names = [name for name, _, _ in self.entries()]
        groups = [name.partition(".")[0] for name in names if "." in name]
        leaves = [name.rpartition(".")[2] for name in names]
        unknown = unknown.lower()
        group, dot, _ = unknown.partition(".")
        if group in groups or (dot and _is_close(group, groups)):
            return True
        return unknown in leaves or _is_close(unknown, names)

    def _replaced(self: S, values: Mapping[str, Any], prefix: str) -> S:
        fields = {}
        for field in dataclasses.fields(self):
            name, value = prefix + field.name, getattr(self, field.name)
            if isinstance(value, Settings):
                fields[field.name] = value._replaced(values, f"{name}.")
            else:
                fields[field.name] = values.get(name, value)
        return type(self)(**fields)


def _is_close(word: str, known: list[str]) -> bool:
    swapped = any(sorted(word) == sorted(each) for each in known)
    return swapped or bool(difflib.get_close_matches(word, known, cutoff=0.8))


def dotted(nested: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings, by dotted name."""
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
