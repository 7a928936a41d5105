import importlib.util

import pytest
from std_srvs.srv import Trigger

from live import wait_for
from live_rig import RATE, Rig, box_of, detections, holds, scene, stamp_ns
from rgbt_tracking.box import Box
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.nodes.topics.messages import header
from rgbt_tracking.srv import StopTrack


def test_detections_become_candidates_and_start_a_target_that_comes_back_as_a_detection(graph):
    vision = pytest.importorskip("vision_msgs.msg")
    graph.start("detections_node", {"classes": "person"})
    tracker = graph.start("tracker_node", {"field_of_view": 60, "target_height": 1.7})
    detector = graph.publisher(vision.Detection2DArray, "detections")
    republished = graph.listen(vision.Detection2DArray, "tracks/detections")
    candidates = graph.listen(CandidateArray, "candidates")
    rig = Rig(graph, tracker)
    rig.show(20)

    def detect(box_at, age=10):
        """Like a slow detector, which reports on an older frame, and twice."""
        index = rig.index - age
        others = (
            (Box(200, 20, 30, 30), "car", 0.9),
            *((Box(250, 20, 30, 30), "person", s) for s in (0.2, 0.35)),
        )
        for _ in range(2):
            detector.publish(
                detections(vision, index, (box_at(index / RATE), "person", 0.8), *others)
            )
        return rig.show()

    wait_for(lambda: detect(scene().box).tracks, "a target")
    last = [detect(scene().box) for _ in range(5)][-1]
    assert [track.id for track in last.tracks] == [1]
    assert holds(last) and last.primary_id == 1
    assert [each.score for each in candidates[-1].candidates] == [0.8, 0.35]
    assert box_of(candidates[-1].candidates[1]) == (250, 20, 30, 30)

    message = wait_for(lambda: next((m for m in republished if m.header == last.header), 0))
    (detection,), track = message.detections, last.tracks[0]
    bbox, result = detection.bbox, detection.results[0]
    box = Box.around(bbox.center.position.x, bbox.center.position.y, bbox.size_x, bbox.size_y)
    assert box == pytest.approx(box_of(track))
    assert (detection.id, result.hypothesis.class_id) == ("1", "person")
    assert result.hypothesis.score == track.confidence
    assert result.pose.pose.position.z == track.position.z > 0

    assert graph.call(StopTrack, "stop_track", all=True).success
    assert wait_for(lambda: detect(scene().box).tracks, "a new target")[0].id == 2
    assert rig.show().primary_id == 0


def test_yolo_ros_on_the_thermal_image_gives_lock_on_its_person(graph):
    pytest.importorskip("vision_msgs.msg")
    yolo = pytest.importorskip("yolo_msgs.msg")
    graph.start("detections_node", {"classes": "person", "max_targets": 0, "thermal_scale": 2})
    rig = Rig(graph, graph.start("tracker_node"))
    detector = graph.publisher(yolo.DetectionArray, "thermal/detections")
    rig.index = 6 * RATE  # the walker is in the middle
    rig.show(3)
    assert "detections_node" in graph.call(Trigger, "lock_on").message

    def lock_on():
        box, found = scene().box((rig.index - 1) / RATE), yolo.Detection(score=0.9)
        found.class_name, bbox = "person", found.bbox
        bbox.center.position.x, bbox.center.position.y = (side / 2 for side in box.center)
        bbox.size.x, bbox.size.y = box.width / 2, box.height / 2
        stamped = header(stamp_ns(rig.index - 1), "thermal")
        detector.publish(yolo.DetectionArray(header=stamped, detections=[found]))
        assert not rig.show().tracks
        return graph.call(Trigger, "lock_on").success

    wait_for(lock_on)
    assert holds(last := rig.show()) and last.primary_id == 1


@pytest.mark.skipif(importlib.util.find_spec("vision_msgs") is not None, reason="it is installed")
def test_without_vision_msgs_it_says_what_to_install(graph):
    process = graph.start("detections_node")
    assert process.wait(60) == 1
    assert "vision-msgs" in process.output()
    assert "Traceback" not in process.output()
