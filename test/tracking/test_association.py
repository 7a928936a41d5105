"""The decision, on numbers alone."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking import Box
from rgbt_tracking.errors import InputError
from rgbt_tracking.tracking.association.belief import MOST_TRACKLETS, Belief
from rgbt_tracking.tracking.association.candidate import Candidate, Evidence, PeakCues
from rgbt_tracking.tracking.association.decision import CONFIRMING_FRAMES
from rgbt_tracking.tracking.association.motion import Motion
from rgbt_tracking.tracking.association.weights import load_weights
from rgbt_tracking.tracking.settings import TrackingSettings

STEP = 0.1
SHARES = np.array([1, 0], np.float32)
CLEAR = PeakCues(score=1, margin=0.4, template=1, first_template=0.7, likelihood=1, weakest=1)
FAINT = CLEAR._replace(score=0.2, template=0.2, weakest=0.2)


def look(number):
    """Signatures that differ as two people's do."""
    row = np.full(9, 0.05)
    row[number] = 1
    return np.array([row / np.linalg.norm(row), 0 * row], np.float32)


def peak(x, looks=0, cues=CLEAR):
    return Candidate(Box(x, 100, 30, 80), look(looks), cues)


def detection(x, looks=0):
    return Candidate(Box(x, 100, 30, 80), look(looks), None, 0.98)


def step(belief, *peaks, detections=None, elapsed=STEP):
    belief.predict(elapsed)
    belief.associate(Evidence(SHARES, peaks, [belief.lead.number], detections))
    return belief.is_tracking


def walking(*neighbours):
    """A belief in a target that has walked to x = 100, past these."""
    belief = Belief(peak(40), TrackingSettings(), load_weights(""))
    for x in range(44, 101, 4):
        assert step(belief, peak(x), *neighbours)
    return belief


def test_a_clear_target_is_sure_and_its_velocity_known():
    belief = walking()
    assert belief.is_sure and belief.lead.probability > 0.9
    assert belief.lead.motion.velocity == pytest.approx(40, abs=1)


@pytest.mark.parametrize("peaks", [[], [peak(104, cues=FAINT)], [peak(104, looks=1)]])
def test_nothing_clutter_and_other_colours_leave_it_coasting(peaks):
    belief = walking()
    assert not step(belief, *peaks)
    assert belief.holder.motion.box.x == pytest.approx(104, abs=1)
    assert step(belief, peak(108))


def test_a_return_takes_several_frames():
    belief = walking()
    claims = [step(belief, peak(150), elapsed=STEP if frame else 2.0) for frame in range(15)]
    assert not any(claims[: CONFIRMING_FRAMES - 1]) and claims[-1]
    assert belief.holder.number != 0


def test_a_stranger_at_the_predicted_place_is_never_claimed():
    belief = walking()
    assert not any(step(belief, peak(150, 1), elapsed=STEP if f else 2.0) for f in range(50))


def test_a_double_that_was_seen_beside_the_target_never_becomes_it():
    belief = walking(peak(180))
    assert not any(step(belief, peak(180)) for _ in range(50))


@pytest.mark.parametrize("looks", [0, 1])
def test_detected_people_who_cross_keep_their_tracklets(looks):
    belief = Belief(peak(0), TrackingSettings(), load_weights(""))
    for x in range(6, 200, 6):
        step(belief, peak(x), detections=[detection(200 - x, looks), detection(x)])
    assert belief.is_tracking and belief.lead.number == 0
    assert belief.lead.motion.box.x == pytest.approx(x, abs=3)


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=9))
def test_one_long_step_predicts_the_same_as_many_short_ones(steps):
    motions = Motion(Box(0, 0, 30, 80)), Motion(Box(0, 0, 30, 80))
    for motion, later in zip(motions, (steps, [sum(steps)])):
        for x in (3, 9, 11):
            motion.predict(STEP)
            motion.correct(complex(15 + x, 40))
        for elapsed in later:
            motion.predict(elapsed)
    assert motions[0].center == pytest.approx(motions[1].center)


candidates = st.lists(st.tuples(st.floats(-300, 300), st.integers(0, 8)), max_size=25)


@given(st.lists(st.tuples(st.floats(0.001, 5), candidates, candidates), max_size=8))
def test_any_evidence_leaves_a_bounded_belief_and_no_candidate_is_taken_twice(frames):
    belief = Belief(peak(0), TrackingSettings(), load_weights(""))
    for elapsed, peaks, found in frames:
        detections = [detection(*each) for each in found]
        step(belief, *(peak(*each) for each in peaks[:4]), detections=detections, elapsed=elapsed)
        assert belief.lead in belief.tracklets and belief.holder in belief.tracklets
        assert len(belief.tracklets) <= MOST_TRACKLETS
        assert all(0 <= each.probability <= 1 for each in belief.tracklets)
        assert not belief.is_tracking or belief.lead.probability >= 0.5
        taken = [id(link.candidate) for link in belief.links if link.is_taken]
        assert len(taken) == len(set(taken))


def test_weights_are_saved_whole_and_a_bad_file_is_named(tmp_path):
    shipped, path = load_weights(""), tmp_path / "weights.json"
    shipped.save(path)
    assert load_weights(str(path)) == shipped
    for name, text in {
        "empty.json": "{}",
        "cut.json": path.read_text()[:500],
        "typo.json": path.read_text().replace("surprise", "suprise"),
    }.items():
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match=name):
            load_weights(str(tmp_path / name))
