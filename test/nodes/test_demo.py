import os
import re
import signal

import cv2
import pytest
from simulations.following import pursue

from live import RGBT, wait_for
from rgbt_tracking.cli.follow_demo import summary


@pytest.mark.realtime
def test_the_box_holds_while_the_weights_shift(graph, tmp_path):
    process = graph.run([*RGBT, "demo", "--video", tmp_path / "demo.mp4"])
    assert process.wait(120) == 0
    rows = re.findall(r"^(\D+?) +\d+ +(\d+)% +([\d.]+)", process.output(), re.MULTILINE)
    assert len(rows) == 4 and all(int(held) >= 85 for _, held, _ in rows)
    _, dark, _, warm = (float(color_weight) for *_, color_weight in rows)
    assert dark < 0.2 and warm > 0.5
    assert cv2.VideoCapture(str(tmp_path / "demo.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) > 50


@pytest.mark.slow
def test_ctrl_c_leaves_no_process_and_no_half_video(graph, tmp_path):
    (folder := tmp_path / "out").mkdir()
    process = graph.run([*RGBT, "demo", "--video", folder / "demo.mp4"], start_new_session=True)
    wait_for(lambda: any(path.stat().st_size > 1000 for path in folder.rglob("*.mp4")), "frames")
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(20) == 130
    assert not list(folder.iterdir())
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


@pytest.mark.slow
def test_the_robot_does_the_same_on_topics_as_without_ros(graph, tmp_path):
    process = graph.run([*RGBT, "demo", "--follow"], cwd=tmp_path)
    pursuit = pursue(seed=0)
    assert process.wait(300) == 0
    assert summary(pursuit) in process.output()
    video = cv2.VideoCapture(str(tmp_path / "rgbt_follow.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == len(pursuit.frames)
    assert pursuit.stopped and pursuit.succeeded
