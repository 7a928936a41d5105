"""Writes the generated half of reference.md from the settings and the messages."""

import math
from pathlib import Path

from rgbt_tracking.acquisition.detections import DetectionSettings
from rgbt_tracking.guidance.following import FollowSettings
from rgbt_tracking.guidance.gimbal_settings import GimbalSettings, WatchdogSettings
from rgbt_tracking.mavlink.settings import MavlinkSettings
from rgbt_tracking.pipeline.settings import PipelineSettings

PAGE = Path(__file__).with_name("reference.md")
MARK = "<!-- `make reference` writes everything below this line. -->"
NODES = {
    "tracker_node": PipelineSettings(),
    "gimbal_node": GimbalSettings(),
    "gimbal_watchdog_node": WatchdogSettings(),
    "detections_node": DetectionSettings(),
    "follow_node": FollowSettings(),
    "mavlink_node": MavlinkSettings(),
}


def shown(value):
    if isinstance(value, bool):
        return str(value).lower()
    return str(list(value) if isinstance(value, tuple) else '""' if value == "" else value)


def allowed(declaration):
    if declaration.choices:
        return ", ".join(f"`{choice}`" for choice in declaration.choices)
    low, high = declaration.low, declaration.high
    parts = [f"{declaration.length} numbers"] if declaration.length else []
    if math.isfinite(low) or math.isfinite(high):
        parts.append(f"{low:g} to {high:g}")
    return ", ".join(filter(None, [*parts, declaration.unit]))


def generated():
    yield from (MARK, "", "## Parameters")
    for node, settings in NODES.items():
        yield from (
            "",
            f"### {node}",
            "",
            "| Name | Default | Values | Meaning |",
            "|---" * 4 + "|",
        )
        entries = sorted(settings.entries(), key=lambda entry: "." in entry[0])
        for name, declaration, value in entries:
            cells = f"`{name}`", f"`{shown(value)}`", allowed(declaration), declaration.help
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
    yield from ("", "## Messages and services")
    for kind in ("msg", "srv"):
        for path in sorted((PAGE.parents[1] / kind).iterdir()):
            title = f"### rgbt_tracking/{kind}/{path.stem}"
            yield from ("", title, "", "```", path.read_text().strip(), "```")


def page():
    return PAGE.read_text().partition(MARK)[0] + "\n".join(generated()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
