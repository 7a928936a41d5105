from types import SimpleNamespace

import pytest

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.recording import Selection
from rgbt_tracking.rig.naming.choice import camera_topics, depth_topic
from rgbt_tracking.rig.pair import Camera


def choose(listing, **selection):
    """`listing` has words of the form topic[:encoding[:count]]."""
    entries = [(*word.split(":"), "", "")[:3] for word in listing.split()]
    messages = {
        topic: SimpleNamespace(encoding=kind or "bgr8", step=1) for topic, kind, _ in entries
    }
    counts = {topic: int(count or 100) for topic, _, count in entries}
    chosen = camera_topics(counts, messages.get, Selection(**selection).camera_topics)
    return tuple(chosen.get(camera) for camera in Camera)


@pytest.mark.parametrize(
    ("listing", "color", "thermal"),
    [
        ("/thermal/image /color/image /debug/image", 1, 0),
        ("/image_raw:yuv422_yuy2 /flir_boson/image_raw:bgr8", 0, 1),
        ("/cam0/image:mono16 /cam1/image:mono8", 1, 0),
        ("/flir_camera/image_raw:bayer_rggb8 /ir/image:mono8", 0, 1),
        ("/thermal_rig/rgb/image /thermal_rig/lwir/image", 0, 1),
        ("/oak/rgb/image /oak/thermal/raw:32FC1 /oak/thermal/image_color", 0, 1),
        ("/d/color/image /d/infra1/image:mono8 /d/depth/image:16UC1", 0, None),
        ("/rgb/image /rgb/image/compressed /ir/image", 0, 2),
        ("/rgb/image::20 /rgb/image/compressed /ir/image", 1, 2),
        ("/image:mono16", None, 0),
        ("/image:mono8", 0, None),
        ("/thermal/front/image:mono8", None, 0),
        ("/camera/color/image_raw /camera/ir/image_raw:mono16 /flir/image_raw:mono16", 0, 2),
        ("/color/image /camera/ir/image_raw:mono16 /flir/image_raw:mono16", 0, 2),
        ("/camera/color/image_raw /camera/ir/image_raw:mono8 /flir/image_raw:mono8", 0, 2),
        ("/flir/rgb/image /flir/ir/image:mono8", 0, 1),
        ("/rgb/image /yolo/mask:mono8 /sam/instance_labels:mono16 /nir/image:mono8", 0, None),
        ("/depthai/rgb/image /ThermalCam2/image", 0, 1),
        ("/rgb/image/ffmpeg /rgb/image/theora /boson/image/zstd", 0, 2),
    ],
)
def test_cameras_are_found(listing, color, thermal):
    topics = [word.partition(":")[0] for word in listing.split()]
    assert choose(listing) == tuple(None if i is None else topics[i] for i in (color, thermal))


@pytest.mark.parametrize(
    "listing",
    [
        "/left/image /right/image /ir/image",
        "/a/image:mono8 /b/image:mono8",
        "/color/image /other/image",
        "/depth/image:16UC1",
        "/cam0/image:rgb8 /cam1/image:mono8",
        "/color/image /stereo/left/image:mono16",
        "/color/image /tof/image:16UC1",
        "/camera/color/image_raw /camera/ir/image_raw:mono16",
        "/color/image /camera/left_ir/image_raw:mono8",
        "/color/image /ir/image:mono8 /other/image:mono16",
    ],
)
def test_a_doubt_lists_the_candidates(listing):
    with pytest.raises(InputError, match="--color-topic") as error:
        choose(listing)
    assert all(word.partition(":")[0] in str(error.value) for word in listing.split())


def test_the_user_settles_it():
    listing = "/left/image/compressed /right/image /ir/image"
    assert choose(listing, color_topic="left/image") == ("/left/image/compressed", "/ir/image")
    assert choose(listing, camera=Camera.THERMAL) == (None, "/ir/image")
    with pytest.raises(InputError, match=r"no images on /lft; .*/right/image"):
        choose(listing, color_topic="/lft")


@pytest.mark.parametrize(
    ("color", "listing", "chosen"),
    [
        ("/d/color/image_raw", "/d/depth/image_rect_raw", None),
        ("/rig/color/image", "/rig/depth/image", 0),
        ("/zed/rgb/image", "/zed/depth/depth_registered", 0),
        ("/front/color/image_raw", "/rear/aligned_depth_to_color/image_raw", None),
        (
            "/spot/camera/b/image",
            "/spot/depth_registered/a/image /spot/depth_registered/b/image",
            1,
        ),
        ("/color/image/ffmpeg", "/depth/image/compressed /depth/image/compressedDepth", 1),
    ],
)
def test_only_depth_that_is_aligned_to_this_camera_is_taken(color, listing, chosen):
    topics = listing.split()
    assert depth_topic(color, dict.fromkeys(topics, 9)) == (
        "" if chosen is None else topics[chosen]
    )
