import dataclasses

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from visualization_msgs.msg import Marker, MarkerArray

from live import wait_for
from live_rig import Rig, box_of, holds, on_target, scene, stamp_ns
from rgbt_tracking.box import overlap
from rgbt_tracking.display.layout import OVERLAY_SIZE
from rgbt_tracking.msg import Track, TrackArray
from rgbt_tracking.nodes.topics.image_output import ImageOutput
from rgbt_tracking.nodes.topics.messages import camera_info, header
from rgbt_tracking.nodes.topics.qos import LATCHED
from rgbt_tracking.recordings.open import open_recording
from rgbt_tracking.rig.frame import Frame, stamp_ns_of
from rgbt_tracking.rig.pair import Camera
from rgbt_tracking.tracking.track import Health, State


def test_message_constants_are_the_trackers():
    assert all(getattr(Track, state.name) == state for state in State)
    assert all(getattr(TrackArray, f"HEALTH_{health.name}") == health for health in Health)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["graph_struck", "compressive_kalman"])
def test_follows_a_real_clip(footage, graph, algorithm):
    clip = open_recording(footage / "paired/aftertree")
    labels = clip.labels()[0][:90]
    frames = []
    for index, pair in enumerate(clip.pairs(range(len(labels)))):
        color = Frame(Camera.COLOR, pair.color, stamp_ns(index), index / 30, "optical")
        kelvin = pair.thermal.astype(np.uint16) * 6 + 29_000
        frames += [color, dataclasses.replace(color, camera=Camera.THERMAL, image=kelvin)]
    parameters = {"algorithm": algorithm, "initial_box": labels[0].tolist()}
    rig = Rig(graph, graph.start("tracker_node", parameters))

    for pair in zip(frames[::2], frames[1::2]):
        rig.send(pair)
    rig.tracks_at(frames[-1].stamp_ns)

    truth = {stamp_ns(index): box for index, box in enumerate(labels)}
    answers = [(m, truth.get(stamp_ns_of(m.header.stamp))) for m in rig.tracks]
    overlaps = [overlap(box_of(m.tracks[0]), box) for m, box in answers if box is not None]
    assert len(overlaps) == len(labels)
    assert np.mean(overlaps) > 0.55
    assert rig.status()[1]["thermal image"].endswith("mono16")


def test_runs_with_the_siamese_network(graph, tmp_path):
    from tiny_network import write_network  # it skips the test where ONNX is missing

    parameters = on_target() | {"siamese.model": str(write_network(tmp_path))}
    assert holds(Rig(graph, graph.start("tracker_node", parameters)).show(10))


def test_tracks_carry_the_images_header_and_flag_what_is_unknown(rig):
    message = rig.show(10)
    assert holds(message)
    assert (message.header.frame_id, message.primary_id) == ("optical", 1)
    assert (message.image_width, message.image_height) == scene().size
    assert (message.color_health, message.thermal_health) == (Health.OK, Health.OK)
    (track,) = message.tracks
    assert track.color_weight + track.thermal_weight == pytest.approx(1)
    assert not track.bearing_valid and not track.range_valid

    pictures = rig.graph.listen(Image, "debug/image")
    packed = rig.graph.listen(CompressedImage, "debug/image/compressed")
    wait_for(lambda: rig.show() and pictures and packed)
    assert (pictures[0].width, pictures[0].height) == OVERLAY_SIZE


def test_camera_info_and_depth_give_a_pose_until_the_target_is_lost(graph):
    info = graph.publisher(CameraInfo, "color/camera_info", LATCHED, connect=False)
    info.publish(camera_info(scene().camera, header(0, "optical")))  # once, before the node is up
    rig = Rig(graph, graph.start("tracker_node", on_target()))
    poses = graph.listen(PoseStamped, "target/pose")
    markers = graph.listen(MarkerArray, "target/markers")
    depth = ImageOutput(graph.node, "depth/image")
    wait_for(lambda: rig.show().tracks[0].bearing_valid and markers)
    wait_for(lambda: rig.show() and markers[-1].markers[-1].type == Marker.ARROW)
    assert not poses and "nothing gives a range" in rig.status()[0]

    def show_with_depth():
        depth.publish(np.full((240, 320), 4000, np.uint16), stamp_ns(rig.index), "optical")
        rig.catch_up()
        message = rig.show()
        return message.tracks[0].range_valid and message

    message = wait_for(show_with_depth)
    wait_for(lambda: poses and poses[-1].header == message.header)
    ray = scene().camera.rays(scene().box((rig.index - 1) / 30).center)[0]
    position = poses[-1].pose.position
    assert (position.x, position.y, position.z) == pytest.approx(4 * ray, abs=0.08)
    assert poses[-1].pose.orientation.w == 1
    wait_for(lambda: any(m.markers[-1].type == Marker.SPHERE for m in markers))

    lost = rig.next_tracks(lambda m: m.tracks[0].state == Track.LOST)
    rig.catch_up()
    assert not lost.tracks[0].range_valid
    assert poses[-1].header == message.header


def test_bad_frames_are_counted_and_odd_ones_survived(rig):
    publisher = rig.cameras.outputs[Camera.COLOR].publisher
    publisher.publish(Image(width=320, height=240, step=960, encoding="bgr8", data=b"short"))
    publisher.publish(Image(width=2**31, height=2**31, encoding="what"))
    assert holds(rig.show(3))
    message, figures = rig.status()
    assert figures["color bad frames"] == "2" and "skipped" in message

    for shape in ((1, 1), (480, 640), (3, 900)):
        images = np.zeros((*shape, 3), np.uint8), np.full(shape, np.nan, np.float32)
        rig.send(Frame(each, images[each], stamp_ns(rig.index), 0) for each in Camera)
        rig.index += 1
    assert np.isfinite(box_of(rig.show(5).tracks[0])).all()
