import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulations.following import pursue

from rgbt_tracking.guidance.following import Following
from rgbt_tracking.tracking.track import State

STEP = 0.125  # s


class Walk:
    def __init__(self):
        self.following, self.now = Following(), 0.0

    def show(
        self, frames=1, state=State.TRACKING, target=1, velocity=(0.0, 1.0, 0.0), confidence=1.0
    ):
        """The goal after these frames. Each target stands at an x of its id."""
        for _ in range(frames):
            self.now += STEP
            self.following.observe_primary(target, state, confidence)
            if state == State.TRACKING:
                point, stamp_ns = (float(target), 0.0, 0.0), round(self.now * 1e9)
                self.following.observe_place(stamp_ns, "odom", point, velocity, self.now)
        return self.following.goal(self.now)


def test_it_sets_off_once_confirmed_stops_at_a_loss_and_resumes():
    walk = Walk()
    assert walk.show(3) is None
    assert walk.show().heading == pytest.approx(math.pi / 2)
    assert walk.show(4, State.COASTING)
    assert walk.show(velocity=(0.1, 0.0, 0.0)).heading == pytest.approx(math.pi / 2)
    assert walk.show(1, State.LOST) is None
    assert walk.show(3) is None and walk.show()


def test_a_doubtful_box_moves_no_goal():
    walk = Walk()
    goal = walk.show(4)
    assert walk.show(4, confidence=0.7) is goal
    assert walk.show(5, confidence=0.7) is None
    assert "in doubt" in walk.following.hindrance(walk.now)


def test_glimpses_confirm_nothing():
    walk = Walk()
    assert not any(walk.show(2) or walk.show(3, State.COASTING) for _ in range(5))


def test_it_stops_when_positions_stop_or_only_repeat():
    walk = Walk()
    goal = walk.show(4)
    walk.following.observe_place(goal.stamp_ns, "odom", goal.point, goal.point, walk.now + 1)
    assert "no position" in walk.following.hindrance(walk.now + 1.1)
    assert walk.show(9, velocity=(math.nan, 0.0, 0.0)) is None


def test_a_dismissal_lasts_until_there_is_a_new_primary():
    walk = Walk()
    walk.show(4)
    walk.following.dismiss("someone canceled the goal")
    assert not (walk.show(9) or walk.show(1, State.LOST) or walk.show(9))
    assert walk.show(4, target=2).point[0] == 2


@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from(State), st.integers(0, 2))))
def test_a_goal_is_always_the_primarys_and_never_a_lost_ones(steps):
    walk = Walk()
    for frames, state, target in steps:
        goal = walk.show(frames, state, target)
        assert goal is None or (goal.point[0] == target > 0 and state != State.LOST)


def test_the_robot_keeps_to_its_person_in_a_crowd():
    run = pursue(1)
    assert run.stopped and run.succeeded
