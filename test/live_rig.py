"""Cameras for a real tracker_node, driven by the test."""

import contextlib
import functools
import itertools
import threading
import time

from diagnostic_msgs.msg import DiagnosticArray

from live import wait_for
from rgbt_tracking.box import overlap
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.topics.image_output import CameraPublisher
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.rig.frame import Frame, stamp_ns_of
from rgbt_tracking.rig.pair import Camera

RATE = 30
EPOCH_NS = 1_700_000_000 * 10**9
BOTH = tuple(Camera)


@functools.cache
def scene():
    return Scene((320, 240), story=False)


def stamp_ns(index):
    return EPOCH_NS + index * 10**9 // RATE


def frames(index, cameras=BOTH):
    images = scene().pair(index / RATE).images
    return [Frame(each, images[each], stamp_ns(index), index / RATE, "optical") for each in cameras]


def box_of(track):
    return track.box.x, track.box.y, track.box.width, track.box.height


def seconds_of(message):
    return (stamp_ns_of(message.header.stamp) - EPOCH_NS) / 1e9


def holds(message):
    """Whether the first track is TRACKING, on the simulated target."""
    truth = scene().box(seconds_of(message))
    return any(
        track.state == Track.TRACKING and overlap(box_of(track), truth) > 0.5
        for track in message.tracks[:1]
    )


def on_target(**parameters):
    return {"initial_box": list(scene().box(0)), **parameters}


def detections(vision, index, *found):
    message = vision.Detection2DArray(header=header(stamp_ns(index), "optical"))
    for box, label, score in found:
        detection = vision.Detection2D(results=[vision.ObjectHypothesisWithPose()])
        detection.results[0].hypothesis.class_id = label
        detection.results[0].hypothesis.score = score
        bbox = detection.bbox
        bbox.center.position.x, bbox.center.position.y = box.center
        bbox.size_x, bbox.size_y = float(box.width), float(box.height)
        message.detections.append(detection)
    return message


class Rig:
    def __init__(self, graph, process, cameras=BOTH, **options):
        self.graph, self.process = graph, process
        self.tracks = graph.listen(TrackArray, "tracks", connect=False)
        self.diagnostics = graph.listen(DiagnosticArray, "diagnostics", connect=False)
        self.cameras = CameraPublisher(graph.node, cameras, **options)
        self.index = 0
        self._round_trip = graph.meet("tracker_node")
        wait_for(lambda: self.cameras.wanted, "the node")
        self.catch_up()

    def catch_up(self):
        self._round_trip()

    def send(self, some_frames):
        """Wait for the node after each pair, and it drops nothing however busy the machine is."""
        for frame in some_frames:
            self.cameras.publish(frame)
        self.catch_up()

    def show(self, count=1, cameras=BOTH):
        """Send the scene's next frames, and return the tracks of the last."""
        for _ in range(count):
            self.send(frames(self.index, cameras))
            self.index += 1
        return self.tracks_at(stamp_ns(self.index - 1))

    def tracks_at(self, stamp):
        def found():
            return next((m for m in self.tracks[::-1] if stamp_ns_of(m.header.stamp) == stamp), 0)

        return wait_for(found, "the tracks of a frame")

    def next_tracks(self, condition=lambda _: True):
        """The first message from now on that meets the condition."""
        seen = len(self.tracks)
        return wait_for(lambda: next(filter(condition, self.tracks[seen:]), 0), "such tracks")

    def status(self):
        """The next diagnostics: the message, and the figures by name."""
        seen = len(self.diagnostics)
        wait_for(lambda: len(self.diagnostics) > seen, "diagnostics")
        status = self.diagnostics[-1].status[0]
        return status.message, {item.key: item.value for item in status.values}

    @contextlib.contextmanager
    def streaming(self):
        """Send in real time, in the background. Gives the time that each stamp was sent."""
        done, sent = threading.Event(), {}

        def stream():
            for due in itertools.count(time.monotonic(), 1 / RATE):
                if done.wait(due - time.monotonic()):
                    return
                for frame in frames(self.index):
                    sent[frame.stamp_ns] = time.monotonic()
                    self.cameras.publish(frame)
                self.index += 1

        thread = threading.Thread(target=stream)
        thread.start()
        try:
            yield sent
        finally:
            done.set()
            thread.join()
