"""The camera protocol: what a ground station may ask and command."""

from __future__ import annotations

import math
from collections.abc import Callable

from rgbt_tracking import __version__
from rgbt_tracking.mavlink.command import Command
from rgbt_tracking.mavlink.dialect import Message, mav
from rgbt_tracking.mavlink.outbox import Outbox
from rgbt_tracking.mavlink.picture import Lookback, Picture
from rgbt_tracking.mavlink.settings import VIDEO_SCHEMES, MavlinkSettings
from rgbt_tracking.mavlink.track_commands import POINT, RECTANGLE, STOP, TrackCommands, Tracker
from rgbt_tracking.mavlink.track_reports import GEO, IMAGE, Located, TrackReports

NAME = b"rgbt_tracking"
STREAM_ID = 1
CAPABILITIES = (
    mav.CAMERA_CAP_FLAGS_HAS_TRACKING_POINT
    | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_RECTANGLE
    | mav.CAMERA_CAP_FLAGS_HAS_TRACKING_GEO_STATUS
)
# The commands that asked for a message before there was REQUEST_MESSAGE.
OLD_REQUESTS = {
    mav.MAV_CMD_REQUEST_CAMERA_INFORMATION: mav.MAVLINK_MSG_ID_CAMERA_INFORMATION,
    mav.MAV_CMD_REQUEST_CAMERA_SETTINGS: mav.MAVLINK_MSG_ID_CAMERA_SETTINGS,
    mav.MAV_CMD_REQUEST_VIDEO_STREAM_INFORMATION: mav.MAVLINK_MSG_ID_VIDEO_STREAM_INFORMATION,
    mav.MAV_CMD_REQUEST_VIDEO_STREAM_STATUS: mav.MAVLINK_MSG_ID_VIDEO_STREAM_STATUS,
}


class Camera:
    """Answers a ground station's camera requests, and hands its tracking commands on."""

    def __init__(
        self,
        settings: MavlinkSettings,
        outbox: Outbox,
        tracker: Tracker,
        locate: Callable[[], Located | None],
    ) -> None:
        self.settings, self._outbox = settings, outbox
        self._commands = TrackCommands(outbox, tracker)
        self._reports = TrackReports(outbox, locate)
        self._lookback = Lookback()
        self._size = (0, 0)

    def see(self, picture: Picture, now: float) -> None:
        self._size = min(picture.size[0], 0xFFFF), min(picture.size[1], 0xFFFF)
        self._lookback.add(picture, now)
        self._commands.see(picture)
        self._reports.see(picture, now)

    def tick(self, now: float) -> None:
        self._commands.tick(now)
        self._reports.tick(now)

    def close(self, now: float) -> None:
        self._reports.close(now)

    def obey(self, command: Command, now: float) -> None:
        first, second, *_ = command.parameters
        asked = first if command.id == mav.MAV_CMD_REQUEST_MESSAGE else OLD_REQUESTS.get(command.id)
        if command.id in (POINT, RECTANGLE, STOP):
            stamp_ns = self._lookback.stamp_before(self.settings.click_delay, now)
            self._commands.take(command, stamp_ns, now)
        elif command.id == mav.MAV_CMD_SET_MESSAGE_INTERVAL and first in (IMAGE, GEO):
            is_valid = self._reports.set_interval(int(first), second)
            result = mav.MAV_RESULT_ACCEPTED if is_valid else mav.MAV_RESULT_DENIED
            self._outbox.acknowledge(command, result)
        elif asked in (IMAGE, GEO):
            self._outbox.acknowledge(command, mav.MAV_RESULT_ACCEPTED)
            self._reports.send(int(first), now)
        elif answer := self._description(asked, round(now * 1e3) % 2**32):
            self._outbox.acknowledge(command, mav.MAV_RESULT_ACCEPTED)
            self._outbox.send(answer)
        elif not command.is_broadcast:  # which is for another component to answer
            self._outbox.acknowledge(command, mav.MAV_RESULT_UNSUPPORTED)

    def _description(self, kind: float | None, time_ms: int) -> Message | None:
        video, (width, height) = self.settings.video, self._size
        if kind == mav.MAVLINK_MSG_ID_CAMERA_INFORMATION:
            return self._information(time_ms)
        if kind == mav.MAVLINK_MSG_ID_CAMERA_SETTINGS:
            return mav.MAVLink_camera_settings_message(
                time_ms, mav.CAMERA_MODE_VIDEO, zoomLevel=math.nan, focusLevel=math.nan
            )
        stream = dict.fromkeys(("framerate", "bitrate", "rotation", "hfov"), 0) | {
            "stream_id": STREAM_ID,
            "flags": mav.VIDEO_STREAM_STATUS_FLAGS_RUNNING,
            "resolution_h": width,
            "resolution_v": height,
        }
        if video.url and kind == mav.MAVLINK_MSG_ID_VIDEO_STREAM_STATUS:
            return mav.MAVLink_video_stream_status_message(**stream)
        if video.url and kind == mav.MAVLINK_MSG_ID_VIDEO_STREAM_INFORMATION:
            return mav.MAVLink_video_stream_information_message(
                count=1,
                type=VIDEO_SCHEMES.index(video.url.partition(":")[0]),
                name=NAME,
                uri=video.url.encode(),
                encoding=getattr(mav, f"VIDEO_STREAM_ENCODING_{video.encoding.upper()}"),
                **stream,
            )
        return None

    def _information(self, time_ms: int) -> Message:
        """QGroundControl keeps the first answer, so the flags don't say what works right now."""
        has_stream = mav.CAMERA_CAP_FLAGS_HAS_VIDEO_STREAM if self.settings.video.url else 0
        version = bytes(map(int, __version__.split(".")[:3]))
        return mav.MAVLink_camera_information_message(
            time_boot_ms=time_ms,
            vendor_name=NAME.ljust(32, b"\0"),
            model_name=b"Colour and thermal tracker".ljust(32, b"\0"),
            firmware_version=int.from_bytes(version, "little"),
            focal_length=math.nan,
            sensor_size_h=math.nan,
            sensor_size_v=math.nan,
            resolution_h=self._size[0],
            resolution_v=self._size[1],
            lens_id=0,
            flags=CAPABILITIES | has_stream,
            cam_definition_version=0,
            cam_definition_uri=b"",
            gimbal_device_id=self.settings.gimbal_id,
        )
