"""Reads settings from YAML: a ROS parameter file, or plain `name: value` lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import yaml

from rgbt_tracking.errors import InputError
from rgbt_tracking.settings import S, dotted

_PARAMETERS = "ros__parameters"
ROS_OWN = ("use_sim_time", "qos_overrides.", "start_type_description_service")


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number, as ROS does; refuses aliases, as ROS does, and repeated keys."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # type: ignore[no-untyped-call]
            raise InputError("YAML aliases (*name) are not allowed")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"line {key.start_mark.line + 1} sets {key.value!r} again")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(  # type: ignore[no-untyped-call]
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), "-+.0123456789"
)


def load_settings(defaults: S, *paths: str | Path, node: str = "tracker_node") -> S:
    """`defaults` with each file applied in turn. Of a ROS file, the parts that reach `node`."""
    settings = defaults
    for path in paths:
        try:
            settings = settings.updated(_changes(parse_yaml(Path(path).read_bytes()), node))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return settings


def parse_yaml(text: str | bytes) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{line}not valid YAML, {error.problem}") from None
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"not valid YAML, {str(error).splitlines()[0]}") from None


def settings_headed(path: str | Path, node: str) -> set[str]:
    """The names that a ROS parameter file sets for `node` with no namespace and no wildcard."""
    document = yaml.safe_load(Path(path).read_bytes())
    section = dict(_sections(document or {}, "")).get(f"/{node}", {})
    return {name for name, _ in dotted(section)}


def _changes(document: Any, node: str) -> dict[str, Any]:
    if document is None:
        return {}
    if not isinstance(document, Mapping):
        raise InputError("expected `name: value` lines")
    sections = dict(_sections(document, ""))
    if not sections:
        return dict(dotted(document))
    for name, _ in dotted(document):
        if _PARAMETERS not in name.split("."):
            raise InputError(f"{name!r} lies outside {_PARAMETERS}; check its indentation")
    ours = [name for name in sections if fnmatchcase(node, name.rpartition("/")[2])]
    if not ours and len(sections) > 1:
        raise InputError(f"none of its sections ({', '.join(sections)}) is for {node}")
    return {
        name: value
        for section in ours or sections  # a lone section is for a renamed node
        for name, value in dotted(sections[section])
        if not name.startswith(ROS_OWN)
    }


def _sections(nested: Mapping[Any, Any], name: str) -> Iterator[tuple[str, Mapping[Any, Any]]]:
    for key, value in nested.items():
        if key == _PARAMETERS:
            if not isinstance(value, Mapping | None):
                raise InputError(f"expected `name: value` lines under {_PARAMETERS}")
            yield name, value or {}
        elif isinstance(value, Mapping):
            yield from _sections(value, f"{name}/{str(key).strip('/')}")
