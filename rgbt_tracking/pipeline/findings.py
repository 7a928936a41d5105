"""What is wrong with the cameras, and what fixes it. For /diagnostics and `rgbt doctor`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from rgbt_tracking.installed import DDS_PROFILE, LOSSY_PROFILE
from rgbt_tracking.pipeline.candidates import Candidates
from rgbt_tracking.pipeline.localization import Localization
from rgbt_tracking.problems import without_figures
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame
from rgbt_tracking.rig.geometry.registration import Registration
from rgbt_tracking.rig.naming.topics import IMAGE_TOPICS
from rgbt_tracking.rig.pair import CAMERA_NAMES, Camera, size_of
from rgbt_tracking.rig.timing.clock import Basis
from rgbt_tracking.rig.timing.pairing import Pairer

SLOW_RATE = 5.0  # Hz

_BY_HEALTH = {
    "DARK": ("is black", "check the lens cap, the exposure and the light"),
    "SATURATED": ("is white", "shorten the exposure, or lower the gain"),
    "FLAT": ("shows no detail", "a shutter passes in seconds; otherwise check the cap and focus"),
    "NOISY": ("is mostly noise", "lower the gain, and check the encoding that the driver names"),
    "FROZEN": ("has frozen", "a shutter passes in seconds; otherwise restart the driver"),
}
_TELEMETRY_SENSORS = ((80, 60), (160, 120), (320, 256), (640, 512))
CALIBRATE = "record some movement, run `rgbt calibrate BAG --out rig.yaml`, and load that file"

LOST_FRAMES_FIX = (
    f"start its driver with {DDS_PROFILE} set to config/shared_memory.xml, or over a network "
    f"to config/{LOSSY_PROFILE}, and there set transport: compressed"
)


class Level(IntEnum):
    """As in `diagnostic_msgs/DiagnosticStatus`."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Finding:
    """`camera` is None for what concerns both. One of level OK is news, and may need no fix."""

    level: Level
    camera: Camera | None
    problem: str
    fix: str = ""

    @property
    def key(self) -> tuple[Camera | None, str]:
        """The same while the trouble is, though the figures in its text change."""
        return self.camera, without_figures(self.problem)

    def __str__(self) -> str:
        return f"{self.problem}: {self.fix}" if self.fix else self.problem


def findings(
    pairer: Pairer,
    decoders: Sequence[Decoder],
    health: Sequence[IntEnum],
    registration: Registration,
    now: float,
) -> list[Finding]:
    """The worst first. `health` is the tracker's; `now` is on the clock of `Frame.received`."""
    found = []
    newest = [traffic.newest for traffic in pairer.traffic]
    heard = [not traffic.is_silent(now) for traffic in pairer.traffic]
    for decoder in decoders:
        if decoder.bad:
            found.append(_bad_frames(decoder))
    for camera, frame in zip(Camera, newest):
        name, level = CAMERA_NAMES[camera], Level.WARN if any(heard) else Level.ERROR
        if frame is None:
            found.append(Finding(level, camera, f"no {name} image has come", missing_fix(camera)))
        elif not heard[camera]:
            problem = f"the {name} camera has been silent for {now - frame.received:.1f} s"
            found.append(Finding(level, camera, problem, "check its driver and its cable"))
        else:
            found += _about_stream(pairer, frame)
            if health[camera].name in _BY_HEALTH:
                problem, fix = _BY_HEALTH[health[camera].name]
                found.append(Finding(Level.WARN, camera, f"the {name} image {problem}", fix))
    if thermal := newest[Camera.THERMAL]:
        found += _about_thermal_pixels(thermal)
    if all(heard):
        found += _about_clocks(pairer)
        found += _about_alignment(registration, any(h.name == "MISALIGNED" for h in health))
    return sorted(found, key=lambda finding: -finding.level)


def about_world(localization: Localization, wants_place: bool, wants_fix: bool) -> list[Finding]:
    """A rig may well have no TF and no fix, so their lack is only news until they are wanted."""
    problems = (
        (localization.problem, wants_place or wants_fix or localization.was_joined),
        (localization.fix_problem, wants_fix or bool(localization.fixes)),
    )
    return [
        Finding(Level.WARN if matters else Level.OK, None, problem)
        for problem, matters in problems
        if problem
    ]


def about_candidates(candidates: Candidates) -> list[Finding]:
    if candidates.dropped * 4 <= candidates.heard:
        return []
    problem = (
        f"the detector's boxes on {candidates.dropped} of {candidates.heard} images were dropped, "
        f"as {candidates.last_problem}"
    )
    fix = "have it keep each image's stamp, and for a slow one raise history.seconds"
    return [Finding(Level.WARN, None, problem, fix)]


def figures(pairer: Pairer, decoders: Sequence[Decoder]) -> dict[str, str]:
    """The numbers behind the findings, by name."""
    values = {}
    for camera, traffic in zip(Camera, pairer.traffic):
        name = camera.name.lower()
        if frame := traffic.newest:
            values[f"{name} image"] = "{}x{} {}".format(
                *size_of(frame.image), frame.encoding
            ).strip()
        values[f"{name} rate (Hz)"] = f"{traffic.rate:.1f}"
        values[f"{name} frames"] = str(traffic.frames)
        values[f"{name} bad frames"] = str(sum(d.bad for d in decoders if d.camera == camera))
        values[f"{name} frames out of order"] = str(traffic.out_of_order)
    return values | {
        "stamp offset (s)": f"{pairer.offset:.3f}",
        "stamp offset from": pairer.clock.basis.value,
        "driving camera": pairer.matcher.driver.name.lower(),
        "dropped pairs": str(pairer.dropped),
        "time jumps": str(pairer.jumps),
        "clock steps": str(pairer.steps),
    }


def missing_fix(camera: Camera) -> str:
    return f"start its driver, and remap {IMAGE_TOPICS[camera]} to its topic"


def _bad_frames(decoder: Decoder) -> Finding:
    total = decoder.bad + decoder.decoded
    level = (
        Level.OK if decoder.bad * 100 < total else Level.WARN if decoder.decoded else Level.ERROR
    )
    problem = f"{decoder.bad} of {total} {CAMERA_NAMES[decoder.camera]} frames were skipped"
    # A recording of video seldom begins on a key frame.
    fix = "" if "key frame" in decoder.last_error else "check the driver's pixel format"
    return Finding(level, decoder.camera, f"{problem} ({decoder.last_error})", fix)


def _about_stream(pairer: Pairer, frame: Frame) -> Iterator[Finding]:
    camera, name, traffic = frame.camera, CAMERA_NAMES[frame.camera], pairer.traffic[frame.camera]
    if pairer.matcher.streams[camera].unstamped:
        problem = f"the {name} stamps are all zero or never change, so arrival times are used"
        yield Finding(Level.WARN, camera, problem, "have the driver fill in header.stamp")
    if 0 < traffic.rate < SLOW_RATE:
        fix = f"if the camera is faster than that, {LOST_FRAMES_FIX}"
        yield Finding(Level.WARN, camera, f"{name} images come at only {traffic.rate:.1f} Hz", fix)
    if traffic.out_of_order * 10 > traffic.frames:
        problem = f"{traffic.out_of_order} {name} frames had old or repeated stamps"
        yield Finding(Level.WARN, camera, problem, "check that only one node publishes the topic")


def _about_thermal_pixels(frame: Frame) -> Iterator[Finding]:
    width, height = size_of(frame.image)
    declared, _, _ = frame.encoding.partition(";")
    seen = f"the thermal image is {width}x{height}"
    if width * 3 == height * 2 and width in (256, 384):
        fix = "load the preset config/infiray.yaml, which sets thermal.stacked"
        yield Finding(Level.WARN, Camera.THERMAL, f"{seen}, a picture stacked on its data", fix)
    elif height % 4 and (width, height - height % 4) in _TELEMETRY_SENSORS:
        preset = "lepton" if width <= 160 else "boson"
        fix = f"load the preset config/{preset}.yaml, which sets thermal.telemetry"
        yield Finding(Level.WARN, Camera.THERMAL, f"{seen}, so it has telemetry rows", fix)
    if frame.image.itemsize == 1 and declared.startswith(("mono16", "16", "32")):
        problem = "compression has cut the thermal image to 8 bits, and its depth is lost"
        fix = "set the compressed publisher's format to png, or use the raw topic"
        yield Finding(Level.WARN, Camera.THERMAL, problem, fix)
    elif declared.startswith(("rgb", "bgr")):
        problem = "the thermal image comes in colour, and is read by its brightness"
        fix = "if it shows a rainbow palette, set the camera to white-hot or to 16-bit"
        yield Finding(Level.OK, Camera.THERMAL, problem, fix)


def _about_clocks(pairer: Pairer) -> Iterator[Finding]:
    basis, offset = pairer.clock.basis, pairer.offset
    if basis == Basis.STAMPS and offset != pairer.clock.offset:  # one clock has stepped
        basis = Basis.ARRIVAL
    if basis != Basis.STAMPS and not any(s.unstamped for s in pairer.matcher.streams):
        problem = (
            f"the thermal stamps are {abs(offset):.2f} s "
            f"{'ahead of' if offset > 0 else 'behind'} the colour stamps "
            f"(measured from {basis.value}, and corrected)"
        )
        fix = (
            "put both drivers on one clock; if it is the same on every start, "
            f"set clock.offset to {offset:.2f}"
        )
        yield Finding(Level.WARN, None, problem, fix)


def _about_alignment(registration: Registration, misaligned: bool) -> Iterator[Finding]:
    color, thermal = registration.color_size, registration.thermal_size
    if misaligned:
        problem = "the cameras don't show things at the same place, so calibrate them"
        yield Finding(Level.WARN, None, problem, CALIBRATE)
    elif color and thermal and color != thermal and not registration.calibrated:
        same_shape = abs(color[0] * thermal[1] / (color[1] * thermal[0]) - 1) < 0.05
        problem = "the cameras are not calibrated, so they are taken to show the same view"
        yield Finding(Level.OK if same_shape else Level.WARN, None, problem, CALIBRATE)
