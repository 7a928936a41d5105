"""A camera that was recorded as video packets: H.264, H.265, VP9 or AV1."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import av

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.video_frames import DECODER_OPTIONS, Converter
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.frame import Frame, stamp_ns_of

_DEEPEST_REORDERING = 32  # packets; one that has given no picture after so many never will


class _Sent(NamedTuple):
    stamp_ns: int
    frame_id: str
    is_wanted: bool


class VideoStream:
    """Decodes one camera's video packets into frames.

    Takes `FFMPEGPacket`, `CompressedVideo` or `CompressedImage` messages, as they came.
    """

    def __init__(self, codec: str, decoder: Decoder) -> None:
        self._codec, self._decoder, self._converter = codec, decoder, Converter()
        name = "libdav1d" if codec == "av1" else codec  # FFmpeg's own needs hardware
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(name, "r"))
        self._context.options = dict(DECODER_OPTIONS)
        self._context.thread_count = 1  # more would hold frames back, behind the other camera's
        self._numbers = itertools.count()
        self._sent: dict[int, _Sent] = {}
        self._has_key_frame = False

    def learn_parameters(self, first: Any) -> None:
        """Before starting midway: some encoders describe the stream only in its first packet."""
        self.skip(first)
        self._context.flush_buffers()
        self._has_key_frame = False

    def skip(self, message: Any) -> None:
        """Take a packet from before the start, which later pictures are built on."""
        for _ in self._decode(message, 0.0, is_wanted=False):
            pass

    def add(self, message: Any, received: float) -> Iterator[Frame]:
        """The frames that this packet completes, each with the stamp of its own packet."""
        return self._decode(message, received, is_wanted=True)

    def finish(self, received: float) -> Iterator[Frame]:
        yield from self._frames(None, received)
        self._give_up(len(self._sent))

    def _decode(self, message: Any, received: float, is_wanted: bool) -> Iterator[Frame]:
        if not len(message.data):  # FFmpeg would take it for the end
            return
        packet = av.Packet(len(message.data))  # padded, as decoders read past the end
        packet.update(message.data)
        packet.pts = number = next(self._numbers)
        header = getattr(message, "header", message)
        stamp = header.stamp if hasattr(header, "stamp") else header.timestamp
        self._sent[number] = _Sent(stamp_ns_of(stamp), header.frame_id, is_wanted)
        yield from self._frames(packet, received)
        self._give_up(sum(each < number - _DEEPEST_REORDERING for each in self._sent))

    def _frames(self, packet: Any, received: float) -> Iterator[Frame]:
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError:  # counted once it is given up
            return
        for picture in pictures:
            self._has_key_frame |= picture.key_frame
            if not (self._has_key_frame and picture.pts in self._sent):
                continue
            stamp_ns, frame_id, is_wanted = self._sent.pop(picture.pts)
            if not is_wanted:
                continue
            try:
                image = self._decoder.image_from(self._converter.pixels(picture))
            except InputError as error:
                self._decoder.reject(str(error))
                continue
            self._decoder.decoded += 1
            yield Frame(self._decoder.camera, image, stamp_ns, received, frame_id, self._codec)

    def _give_up(self, count: int) -> None:
        for number in list(self._sent)[:count]:
            if self._sent.pop(number).is_wanted:
                self._decoder.reject(f"{self._codec} packets before a key frame, or damaged")
