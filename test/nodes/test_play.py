import signal

import cv2
import numpy as np
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

import recorded
from live import RGBT, wait_for
from rgbt_tracking.acquisition.detections import candidate_rows
from rgbt_tracking.msg import CandidateArray
from rgbt_tracking.pipeline.lenses import Lenses, ProjectionSettings
from rgbt_tracking.rig.decoding.decoder import Decoder
from rgbt_tracking.rig.geometry.camera_model import CameraModel
from rgbt_tracking.rig.pair import Camera


def play(graph, *arguments):
    here = ["--ros-args", "-r", f"__ns:={graph.namespace}", "-r", "/clock:=clock"]
    return graph.run([*RGBT, "play", *arguments, "--wait", "40", *here])


def test_a_folder_is_published_whole_and_exactly(graph, tmp_path):
    process = play(graph, recorded.write_folders(tmp_path / "clip", 4))
    heard = [graph.listen(Image, f"{camera.name.lower()}/image") for camera in Camera]
    assert process.wait(40) == 0
    for camera, messages in zip(Camera, heard):
        wait_for(lambda m=messages: len(m) == 4)
        for index, message in enumerate(messages):
            image = Decoder(camera).decode(message, 0).image
            np.testing.assert_array_equal(image, recorded.moment(index)[0].images[camera])


def test_a_bag_loops_with_its_stamps_and_camera_info_until_interrupted(graph, tmp_path):
    info = ("/camera/color/camera_info", recorded.EPOCH_NS, recorded.info_message(focal=280.0))
    bag = recorded.write_bag(tmp_path / "bag", [info, *recorded.camera_messages(range(4))])
    process = play(graph, bag, "--loop", "--clock", "--compressed")
    infos, clock = graph.listen(CameraInfo, "color/camera_info"), graph.listen(Clock, "clock")
    graph.listen(CompressedImage, "color/image/compressed")
    thermal = graph.listen(CompressedImage, "thermal/image/compressed")

    def first_frames():
        frames = [Decoder(Camera.THERMAL).decode(message, 0) for message in thermal[:]]
        return [frame for frame in frames if frame.stamp_ns == recorded.EPOCH_NS]

    wait_for(lambda: infos and clock and len(first_frames()) >= 2)
    np.testing.assert_array_equal(first_frames()[1].image, recorded.moment(0)[0].thermal)
    assert infos[0].k[0] == 280 and clock[0].clock.sec == recorded.EPOCH_NS // 10**9
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 0


def test_a_rectified_topics_rotation_survives(graph, tmp_path):
    info = recorded.info_message()
    info.r[:], info.p[[0, 5]], info.d[0] = (
        cv2.Rodrigues(np.array([0, 0.1, 0]))[0].ravel(),
        250,
        -0.2,
    )
    images = [
        (t.replace("image_raw", "image_rect"), *rest) for t, *rest in recorded.camera_messages([0])
    ]
    bag = recorded.write_bag(
        tmp_path / "bag", [("/camera/color/camera_info", recorded.EPOCH_NS, info), *images]
    )
    play(graph, bag, "--loop")
    infos = graph.listen(CameraInfo, "color/camera_info")
    for camera in Camera:
        graph.listen(Image, f"{camera.name.lower()}/image")
    lenses = Lenses(ProjectionSettings())
    lenses.describe(Camera.COLOR, wait_for(lambda: infos)[0], "/color/image")
    assert lenses.models[Camera.COLOR] == CameraModel.from_info(info, rectified=True)


def test_a_clips_detections_go_out_as_candidates(graph, tmp_path):
    clip = recorded.write_folders(tmp_path / "clip", 4)
    (clip / "detections.csv").write_text("2,5,6,20,40,0.5\n")
    process = play(graph, clip, "--detections", clip / "detections.csv", "--loop")
    heard = graph.listen(CandidateArray, "candidates")
    for camera in Camera:
        graph.listen(Image, f"{camera.name.lower()}/image")
    message = wait_for(lambda: next((each for each in heard if each.candidates), None))
    assert candidate_rows(message.candidates) == [(5, 6, 20, 40, 0.5)]
    assert message.header.stamp.nanosec == round(2e9 / recorded.RATE)
    assert process.poll() is None


def test_a_missing_input_is_named(rgbt, tmp_path):
    result = rgbt("play", tmp_path / "nothing")
    assert result.status == 1 and "nothing" in result.err and len(result.err.splitlines()) == 1
