import json

import pytest

import recorded
from pipelines import handed_over

TRUTH = recorded.truth(12)
# The fields of vision_msgs that a bag's reader goes through.
VISION = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis",
    "Detection2D": "ObjectHypothesisWithPose[] results\nBoundingBox2D bbox",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


@pytest.fixture
def types():
    types, typesys = recorded.message_types(), pytest.importorskip("rosbags.typesys")
    from rgbt_tracking.recordings.bags.own_types import register_own_types

    register_own_types(types)
    for name, text in VISION.items():
        types.register(typesys.get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    return types


def bag_with(path, types, topic, message_for, storage="MCAP"):
    """The detector reports on frame 4, 0.1 s late."""
    stamp_ns = recorded.EPOCH_NS + 4 * 10**9 // recorded.RATE
    late = topic, stamp_ns + 11 * 10**7, message_for(recorded.header(stamp_ns))
    messages = sorted([*recorded.camera_messages(), late], key=lambda item: item[1])
    return recorded.write_bag(path, messages, storage, types=types)


def handed_by(rgbt, *arguments):
    with handed_over() as pairs:
        result = rgbt("track", *arguments, "--box", recorded.first_box())
    assert result.status == 0, result.err
    return pairs


def check_late_box(pairs):
    (pair,) = (each for each in pairs if each.detections is not None)
    assert pair.detections.tolist() == [pytest.approx([*TRUTH[4], 0.4])]
    assert (pair.stamp, pair.detected_in.stamp) == (pairs[8].stamp, pairs[4].stamp)


@pytest.mark.parametrize(
    ("storage", "topic"), [("MCAP", "/c"), ("SQLITE3", "/c"), ("MCAP", "/thermal/candidates")]
)
def test_a_bags_candidates_are_used_unasked(rgbt, tmp_path, types, storage, topic):
    def make(name, *fields):
        return types.types[f"rgbt_tracking/msg/{name}"](*fields)

    def candidates(header):
        return make("CandidateArray", header, [make("Candidate", make("Box", *TRUTH[4]), 0.4)])

    check_late_box(handed_by(rgbt, bag_with(tmp_path / "b", types, topic, candidates, storage)))


def test_a_bags_detections_are_used_when_named(rgbt, tmp_path, types):
    def make(name, *fields):
        return types.types[f"vision_msgs/msg/{name}"](*fields)

    def detection(label, score):
        center = make("Pose2D", make("Point2D", *(TRUTH[4, :2] + TRUTH[4, 2:] / 2)), 0.0)
        result = make("ObjectHypothesisWithPose", make("ObjectHypothesis", label, score))
        return make("Detection2D", [result], make("BoundingBox2D", center, *TRUTH[4, 2:]))

    found = [detection("person", 0.4), detection("dog", 0.9), detection("person", 0.1)]
    bag = bag_with(tmp_path / "b", types, "/yolo", lambda h: make("Detection2DArray", h, found))
    check_late_box(handed_by(rgbt, bag, "--detections", "yolo", "--classes", "person"))
    assert all(pair.detections is None for pair in handed_by(rgbt, bag))
    result = rgbt("track", bag, "--detections", "yoyo", "--box", recorded.first_box())
    assert result.status == 1 and "topics with some: /yolo" in result.err


@pytest.mark.parametrize("cameras", [("color", "thermal"), ("color", None)])
def test_a_clips_file_gives_each_frame_its_own_boxes(rgbt, tmp_path, cameras):
    clip = recorded.write_folders(tmp_path / "clip", cameras=cameras)
    path = clip / "detections.csv"
    path.write_text("".join(f"{frame},{frame},9,20,40,0.9\n" for frame in (0, 3, 3, 11)))
    pairs = handed_by(rgbt, clip, "--detections", path)
    expected = [[0], [], [], [3, 3], *[[]] * 7, [11]]
    assert [pair.detections[:, 0].tolist() for pair in pairs] == expected
    assert all(pair.detected_in is None for pair in pairs)
    assert all(pair.detections is None for pair in handed_by(rgbt, clip))
    result = rgbt("track", clip, "--detections", path, "--out", path, "--box", "9,9,20,20")
    assert result.status == 1 and "would write over" in result.err


def test_the_trace_has_a_line_for_each_row_of_the_csv(rgbt, tmp_path):
    clip, trace = recorded.write_folders(tmp_path / "clip"), tmp_path / "trace.jsonl"
    rows = recorded.read_csv(
        rgbt("track", clip, "--box", recorded.first_box(), "--trace", trace).out
    )
    lines = [json.loads(line) for line in trace.read_text().splitlines()]
    assert len(lines) == 12
    for line, row in zip(lines, rows, strict=True):
        assert [str(line[key]) for key in ("frame", "id", "state")] == [
            row[key] for key in ("frame", "id", "state")
        ]
