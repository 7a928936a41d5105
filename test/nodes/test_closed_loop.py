"""What may move a robot, judged by what a gimbal then does."""

import math
import time

import numpy as np
import pytest

from live import wait_for
from live_loop import DELAY, OWN_CLOCK, SIMULATED, Loop, standing
from live_rig import RATE, detections, stamp_ns
from rgbt_tracking.box import Box
from rgbt_tracking.msg import CandidateArray, Track, TrackArray
from rgbt_tracking.nodes.topics.messages import candidate_array, header
from rgbt_tracking.recordings.simulation import Scene
from rgbt_tracking.recordings.simulation.art import draw_walker
from rgbt_tracking.rig.frame import stamp_ns_of
from rgbt_tracking.srv import SetPrimary, StopTrack


def walking(seconds):
    return math.radians(10) * seconds, 0.0


def since(messages, index):
    """Those about the frames from this one on."""
    return [each for each in messages if stamp_ns_of(each.header.stamp) >= stamp_ns(index)]


def test_frozen_and_black_pictures_move_nothing(graph):
    loop = Loop(graph, walking)
    loop.start()
    loop.run_until(lambda: loop.seconds > 2 and max(loop.errors[-10:]) < 1.5)
    film, last = loop.film, loop.film(loop.seconds - 1 / RATE, loop.views[-1])

    frozen, loop.film = len(loop.views), lambda *_: last
    loop.run(1.5)
    assert loop.degrees_moved_since(frozen) < 6  # 0.4 s of the walk, and no more
    assert loop.poses and not since(loop.poses, frozen)
    late = since(loop.tracks, frozen + round(0.3 * RATE))
    assert {(m.color_health, m.thermal_health) for m in late} == {(TrackArray.HEALTH_FROZEN,) * 2}
    assert Track.TRACKING not in {message.tracks[0].state for message in late}
    assert "Target 1 is lost: the colour camera is FROZEN" in loop.tracker.output()

    loop.film = film
    loop.run(0.2)
    loop.start(id=1)
    loop.run_until(lambda: max(loop.errors[-10:]) < 1.5)
    black, loop.film = len(loop.views), lambda *_: tuple(map(np.zeros_like, last))
    loop.run(1)
    assert loop.degrees_moved_since(black) < 6 and not since(loop.poses, black)


@pytest.mark.slow
def test_no_target_inherits_the_gimbal(graph):
    loop = Loop(graph, standing(15))
    loop.run(0.2)
    assert not loop.commands
    first = loop.start(make_primary=False)
    second = loop.start(Box(140, 90, 40, 60), make_primary=True)
    loop.run_until(lambda: f"Steering at target {second}" in loop.steering.output())
    loop.run(0.5)
    assert graph.call(StopTrack, "stop_track", id=second).success
    loop.run(0.3)
    stopped = len(loop.views)
    loop.run(1)
    assert loop.degrees_moved_since(stopped) < 0.2 and not since(loop.poses, stopped - DELAY)
    assert loop.tracks[-1].primary_id == 0 and loop.tracks[-1].tracks[0].state == Track.TRACKING
    assert "Stopped steering: there is no primary" in loop.steering.output()

    heard = len(loop.commands)
    loop.run(0.5)
    assert len(loop.commands) == heard and not any(loop.commands[-1].data)

    assert graph.call(SetPrimary, "set_primary", id=first).success
    loop.run_until(lambda: loop.errors[-1] < 1)


@pytest.mark.slow
@pytest.mark.parametrize("through", ["candidates", "detections_node"])
def test_a_stranger_in_the_old_box_never_gets_the_id(graph, through):
    if through == "detections_node":
        vision = pytest.importorskip("vision_msgs.msg")
        graph.start("detections_node", SIMULATED | {"max_targets": 1}, OWN_CLOCK)
    loop = Loop(graph, standing(5))
    person, in_view = loop.film, [loop.scene]
    if through == "detections_node":
        detector = graph.publisher(vision.Detection2DArray, "detections")
    else:
        detector = graph.publisher(CandidateArray, "candidates")
        loop.start()

    def detect(index, view):
        boxes = [scene.box(index / RATE, view) for scene in in_view]
        detector.publish(
            candidate_array([(*box, 0.95) for box in boxes], header(stamp_ns(index), ""))
            if through == "candidates"
            else detections(vision, index, *((box, "person", 0.95) for box in boxes))
        )

    def stranger(seconds, view):
        color, thermal = in_view[0].pair(seconds, view).images
        draw_walker(color, in_view[0].box(seconds, view), seconds, (70, 190, 60), (200, 220, 220))
        return color, thermal

    loop.on_frame = detect
    loop.run_until(lambda: loop.poses and max(loop.errors[-20:]) < 1)
    blind = len(loop.views)
    for outage in (1.6, 5.0):
        loop.film = lambda *_: None
        loop.run(outage)
        back = loop.seconds

        def walking_off(seconds, back=back):
            return math.radians(5 + 10 * max(seconds - back - 0.5, 0)), 0.0

        in_view[0], loop.film = Scene(loop.scene.size, path=walking_off, story=False), stranger
        loop.run(1.3)
    assert loop.degrees_moved_since(blind) < 2 and not since(loop.poses, blind + 1)
    for message in since(loop.tracks, blind + 1):
        (track,) = message.tracks
        assert (message.primary_id, track.id) == (1, 1) and track.state != Track.TRACKING
    assert int(loop.rig.status()[1]["candidate messages"]) > 60

    in_view[0], loop.film = loop.scene, person
    loop.run_until(lambda: "Target 1 is back" in loop.tracker.output())


@pytest.mark.slow
def test_a_joint_that_counts_downward_is_stopped_and_named(graph):
    loop = Loop(graph, standing(0, up=10), tilt_counts=-1)
    loop.start()
    loop.run_until(lambda: "set tilt.reversed to true" in loop.steering.output())
    loop.run(1)
    assert loop.degrees_moved_since(0) < 10 and not any(loop.commands[-1].data)

    assert graph.set_parameter("gimbal_node", "tilt.reversed", True).successful
    loop.run_until(lambda: max(loop.errors[-10:]) < 1)


@pytest.mark.slow
def test_slow_and_paused_simulated_time_changes_nothing(graph):
    loop = Loop(graph, walking)
    loop.start()
    loop.run_until(lambda: loop.seconds > 2 and max(loop.errors[-10:]) < 1)
    slowed = len(loop.views)
    for index in range(20):
        time.sleep(3 if index == 10 else 4 / RATE)
        loop.step()
    loop.run(0.3)
    assert max(loop.errors[slowed:]) < 1.5
    assert {message.tracks[0].state for message in since(loop.tracks, slowed)} == {Track.TRACKING}
    assert "Stopped" not in loop.steering.output()

    loop.film = lambda *_: None  # while the clock runs on, that is a silence
    loop.run(0.6)
    wait_for(lambda: loop.tracks[-1].tracks[0].state == Track.LOST)
