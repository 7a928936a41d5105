import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frames import transform
from rgbt_tracking.world import link, transforms
from rgbt_tracking.world.link import Transform
from rgbt_tracking.world.transforms import TransformBuffer, TransformError


def driving(times):
    """A base that moves at 1 m/s along x and turns at 1 rad/s, with a camera 1 m ahead of it."""
    buffer = TransformBuffer()
    buffer.add([transform("base", "camera", at=(1, 0, 0))], is_static=True)
    buffer.add(transform("odom", "base", t, (t, 0, 0), yaw=t) for t in times)
    return buffer


def camera_at(buffer, seconds):
    return buffer.lookup("odom", "camera", round(seconds * 1e9))


@pytest.mark.parametrize("seconds", [5.0, 5.03, 5.25, 5.3, 5.42])
def test_it_interpolates_in_any_order_and_reaches_a_little_ahead(seconds):
    pose = camera_at(driving([5.0, 5.2, 5.1, 5.3, 5.3]), seconds)
    assert pose.origin == pytest.approx((seconds + math.cos(seconds), math.sin(seconds), 0))
    assert pose.guessed_turn == pytest.approx(max(seconds - 5.3, 0))


@pytest.mark.parametrize(
    ("seconds", "age"), [(9.0, "1.0 s older"), (1.0, "4.0 s newer"), (6.0, "0.9 s older")]
)
def test_stale_transforms_and_gaps_name_the_frames(seconds, age):
    with pytest.raises(TransformError, match=f"odom to camera is stale.*odom -> base is {age}"):
        camera_at(driving([5.0, 5.1, 8.0]), seconds)


def test_it_says_why_two_frames_are_not_joined():
    def reason(buffer, child):
        with pytest.raises(TransformError, match=f"does not join odom to {child}") as error:
            buffer.lookup("odom", child, 0)
        return str(error.value)

    buffer = driving([0.0])
    buffer.add([transform("rig", "lens"), Transform("base", "bent", 0, (0, 0, 0), (0, 0, 0, 0))])
    assert "nothing has come" in reason(TransformBuffer(), "camera")
    assert "no frame other" in reason(buffer, "other")
    assert "separate trees, under odom and rig" in reason(buffer, "lens")
    assert "to bent are malformed" in reason(buffer, "bent")


def test_siblings_need_nothing_from_above_them_and_slashes_do_not_count():
    buffer = driving([0.0])
    buffer.add([transform("base", "mast", at=(0, 0, 2), yaw=math.pi / 2)], is_static=True)
    assert buffer.lookup("/mast", "/camera", 10**12).origin == pytest.approx((0, -1, -2))


def test_a_replay_and_a_stray_stamp_start_the_link_afresh():
    buffer = driving([50.0, 50.1, 3.0, 3.1, 1e6, 3.2, 3.3])
    assert camera_at(buffer, 3.25).origin[1] == pytest.approx(math.sin(3.25))


def test_memory_is_bounded_and_static_frames_are_kept(monkeypatch):
    monkeypatch.setattr(transforms, "MOST_FRAMES", 10)
    monkeypatch.setattr(link, "MOST_KEPT", 10)
    buffer = driving([])
    for index in range(100):
        buffer.add([transform("odom", f"object_{index}"), transform("odom", "base", index / 10)])
    assert len(buffer.children("odom")) == 9
    assert camera_at(buffer, 9.9).origin == pytest.approx((1, 0, 0))
    with pytest.raises(TransformError):
        camera_at(buffer, 5.0)


names = st.sampled_from(["a", "b", "c", "d", ""])
quaternions = st.sampled_from([(0, 0, 0, 1), (0.6, 0, 0, -0.8), (0, 1, 0, 0), (math.nan,) * 4])
any_transform = st.builds(
    Transform, names, names, st.integers(0, 3 * 10**8), st.tuples(*[st.floats()] * 3), quaternions
)


@given(st.lists(st.tuples(any_transform, st.booleans()), max_size=12), st.integers(0, 4 * 10**8))
def test_any_transforms_give_a_rigid_pose_or_a_reason(messages, stamp_ns):
    buffer = TransformBuffer()
    for each, is_static in messages:
        buffer.add([each], is_static)
    try:
        pose = buffer.lookup("a", "b", stamp_ns)
    except TransformError as error:
        assert "a to b" in str(error)
    else:
        assert pose.rotation @ pose.rotation.T == pytest.approx(np.eye(3), abs=1e-9)
        assert np.isfinite(pose.origin).all()
