"""FFmpeg's decoded frames as arrays, for video files and for video in bags."""

from __future__ import annotations

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from rgbt_tracking.limits import MAX_FRAME_PIXELS, check_frame_size
from rgbt_tracking.rig.pair import Image

DECODER_OPTIONS = {"max_pixels": str(MAX_FRAME_PIXELS)}


class Converter:
    """Converts FFmpeg's frames to arrays.

    Keep one for each stream: setting FFmpeg's scaler up costs more than a frame does.
    """

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def pixels(self, frame: av.VideoFrame) -> Image:
        """Grey or BGR, with 16 bits where the video has more than 8, and the right way up."""
        check_frame_size(frame.width, frame.height)
        name, is_deep = frame.format.name, frame.format.components[0].bits > 8
        if name.startswith("grayf"):
            wanted = "grayf32le"
        elif name.startswith("gray"):
            wanted = "gray16le" if is_deep else "gray"
        else:
            wanted = "rgb48le" if is_deep else "bgr24"
        pixels = self._reformatter.reformat(frame, format=wanted).to_ndarray()
        if wanted == "rgb48le":
            pixels = pixels[..., ::-1]
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
