"""Options that several commands share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rgbt_tracking.config_file import load_settings, parse_yaml
from rgbt_tracking.errors import InputError
from rgbt_tracking.installed import shipped
from rgbt_tracking.pipeline.settings import PipelineSettings
from rgbt_tracking.recordings.clips.tables import split_fields
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.recordings.recording import Recording, Selection
from rgbt_tracking.rig.pair import Camera

CAMERAS = {camera.name.lower(): camera for camera in Camera}


def number(kind: type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    """An argparse type for an int or a float in a range."""

    def parse(text: str) -> float:
        try:
            if low <= (value := kind(text)) <= high and value != math.inf:
                return value
        except ValueError:
            pass
        noun = "whole number" if kind is int else "number"
        extent = f"from {low:g} " + ("up" if high == math.inf else f"to {high:g}")
        raise argparse.ArgumentTypeError(f"expected a {noun} {extent}, not {text!r}")

    return parse


def numbers(text: str, count: int, rule: str) -> list[float]:
    """So many finite numbers in one argument. `rule` says what is expected, for the refusal."""
    try:
        found = [float(field) for field in split_fields(text)]
    except ValueError:
        found = []
    if len(found) != count or not all(map(math.isfinite, found)):
        raise argparse.ArgumentTypeError(f"{rule}, not {text!r}")
    return found


def add_settings_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings")
    algorithms = next(each for name, each, _ in PipelineSettings().entries() if name == "algorithm")
    group.add_argument("--algorithm", choices=algorithms.choices, help=algorithms.help)
    group.add_argument(
        "--config",
        action="append",
        default=[],
        type=_config_path,
        metavar="FILE",
        help="a YAML file of settings, or a shipped one by name, such as lepton; may be repeated",
    )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one setting, after the files; may be repeated",
    )


def settings_from(
    args: argparse.Namespace, base: PipelineSettings | None = None
) -> PipelineSettings:
    changes = {}
    for change in args.set:
        name, equals, value = change.replace(":=", "=", 1).partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {change!r}")
        changes[name.strip()] = _setting_value(value)
    if args.algorithm:
        changes["algorithm"] = args.algorithm
    return load_settings(base or PipelineSettings(), *args.config).updated(changes)


def add_camera_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--camera", choices=CAMERAS, help="use this camera only; for a lone video, which it is"
    )


def add_ros_arguments(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--ros-args", nargs=argparse.REMAINDER, default=[], help="remappings; these come last"
    )


def add_span_arguments(parser: argparse._ActionsContainer) -> None:
    for name, default, verb in (("--start", 0.0, "begin"), ("--end", math.inf, "stop")):
        parser.add_argument(
            name,
            type=number(float, 0),
            default=default,
            metavar="SECONDS",
            help=f"{verb} this far into the recording",
        )


def add_topic_arguments(parser: argparse._ActionsContainer, *images: str) -> None:
    for name in images:
        parser.add_argument(
            f"--{name}-topic", default="", metavar="TOPIC", help=f"the {name} images' topic"
        )
    parser.add_argument(
        "--fix-topic", default="", metavar="TOPIC", help="the robot's own NavSatFix"
    )


def add_input_arguments(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    parser.add_argument(
        "input",
        type=Path,
        nargs="?" if optional else None,
        metavar="INPUT",
        help="a bag, a clip folder, a data set's sequence, a video or a folder of frames",
    )
    group = parser.add_argument_group("reading")
    add_camera_argument(group)
    add_span_arguments(group)
    group.add_argument(
        "--rate",
        type=number(float, 0.1, 1000),
        metavar="HZ",
        help="the frame rate of a folder of frames (default 30), or in place of a video's",
    )
    add_topic_arguments(group, "color", "thermal", "depth")


def add_detection_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("a detector's boxes")
    group.add_argument(
        "--detections",
        default="",
        metavar="FILE|TOPIC",
        help="a clip's frame,x,y,w,h,score file, or a bag's topic (default: its candidates)",
    )
    group.add_argument(
        "--classes", default="", metavar="A,B", help="of a detector's topic (default: all)"
    )


def recording_from(args: argparse.Namespace, settings: PipelineSettings) -> Recording:
    selection = Selection(
        CAMERAS.get(args.camera),
        args.start,
        args.rate,
        args.color_topic,
        args.thermal_topic,
        args.depth_topic,
        args.fix_topic,
        getattr(args, "detections", ""),
        getattr(args, "classes", ""),
        args.end,
    )
    return open_recording(args.input, settings.thermal, selection)


def _config_path(text: str) -> Path:
    if Path(text).exists() or "/" in text:
        return Path(text)
    try:
        return shipped(f"config/{text.removesuffix('.yaml')}.yaml")
    except FileNotFoundError:
        return Path(text)


def _setting_value(text: str) -> Any:
    """As YAML, but a list needs no brackets, and an empty text no quotes."""
    is_bare_list = "," in text and not text.lstrip().startswith(("[", "'", '"'))
    return parse_yaml(f"[{text}]" if is_bare_list else text or '""')
