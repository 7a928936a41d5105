import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.box import Box
from rgbt_tracking.display.footer import place_text, status_text
from rgbt_tracking.display.layout import OVERLAY_SIZE, PANEL_HEIGHT, PANEL_WIDTH, clicked_pixel
from rgbt_tracking.display.overlay import draw_overlay, insets_of
from rgbt_tracking.display.style import stamp_text
from rgbt_tracking.locating.bearing import Bearing
from rgbt_tracking.pipeline.report import LocatedTrack, Report
from rgbt_tracking.rig.geometry.registration import Registration, RegistrationSettings
from rgbt_tracking.rig.pair import Camera, Pair
from rgbt_tracking.tracking.track import Health, State, Track

TRACK = Track(1, 0.0, State.TRACKING, Box(900, 400, 150, 300), 0.9, 0.25, 0.75, (0.0, 0.0))
PAIR = Pair(np.zeros((1080, 1920, 3), np.uint8), np.zeros((288, 384), np.uint16), 0.0)


def report_of(pair=PAIR, tracks=(), primary_id=1, **measured):
    targets = tuple(LocatedTrack(track, **measured) for track in tracks)
    return Report(12 * 10**8, "", pair, (1920, 1080), primary_id, (Health.OK,) * 2, targets)


def draw(pair=PAIR, tracks=(), homography=(), primary_id=1, **options):
    registration = Registration(RegistrationSettings(homography=homography))
    registration.observe(pair)
    return draw_overlay(report_of(pair, tracks, primary_id), registration, **options), registration


@given(st.sampled_from(Camera), st.floats(0, 0.95), st.floats(0, 0.95))
def test_a_click_on_a_spot_gives_that_spot(camera, across, down):
    images = [image.copy() for image in PAIR.images]
    height, width = images[camera].shape[:2]
    x, y, side = int(across * width), int(down * height), width // 40
    images[camera][y : y + side, x : x + side] = 255
    picture, registration = draw(Pair(*images, 0.0))
    rows, columns = np.nonzero(picture[:PANEL_HEIGHT, :, 0] > 200)
    clicked = clicked_pixel(registration, columns.mean(), rows.mean())
    assert clicked == pytest.approx(
        (camera, x + side / 2, y + side / 2), abs=width / PANEL_WIDTH * 1.5
    )


def test_a_click_beside_the_pictures_gives_nothing():
    _, registration = draw()
    for point in [(100, 10), (100, PANEL_HEIGHT + 20), (-3, 200), (np.nan, 200)]:
        assert clicked_pixel(registration, *point) is None


def test_the_box_is_drawn_where_each_camera_sees_it():
    picture, registration = draw(tracks=[TRACK], homography=(3.125, 0, 360, 0, 3.125, 127, 0, 0, 1))
    green = (picture[:PANEL_HEIGHT] == (90, 230, 60)).all(axis=2)
    for camera, corner in zip(Camera, [(1050, 700), (220.8, 183.4)], strict=True):
        rows, columns = np.nonzero(green[:, : (camera + 1) * PANEL_WIDTH])
        clicked = clicked_pixel(registration, columns.max() - 1, rows.max() - 1)
        assert clicked == pytest.approx((camera, *corner), abs=3)


def test_the_footer_tells_of_the_primary():
    other = dataclasses.replace(TRACK, id=2, color_weight=1.0, thermal_weight=0.0)

    def bars(primary_id):
        footer = draw(tracks=[TRACK, other], primary_id=primary_id)[0][PANEL_HEIGHT:]
        colors = (255, 180, 70), (40, 140, 255)
        return [(footer == color).all(axis=2).sum(axis=1).max() for color in colors]

    assert (bars(1), bars(2)) == ([75, 225], [300, 0])


def test_the_footers_words():
    report = report_of(tracks=[TRACK], bearing=Bearing(0.1, -0.05), range=4.62)
    assert status_text(report) == "target 1 (primary)  TRACKING  confidence 0.90"
    assert "no primary" in status_text(report_of(tracks=[TRACK], primary_id=0))
    assert place_text(report.primary) == "5.7 deg left  2.9 deg down  range 4.6 m"
    assert stamp_text(report.stamp_ns) == "1.200 s"
    assert stamp_text(1_700_000_000_250_000_000) == "2023-11-14 22:13:20.250 UTC"


@given(st.integers(20, 1880), st.integers(20, 1040))
def test_a_small_target_is_enlarged_beside_itself_and_can_be_clicked_there(x, y):
    color = PAIR.color.copy()
    color[y : y + 12, x : x + 12] = 255, 0, 0
    pair, small = Pair(color, None, 0.0), dataclasses.replace(TRACK, box=Box(x - 6, y - 6, 24, 24))
    picture, registration = draw(pair, [small])
    (inset,) = insets_of(report_of(pair, [small]), registration)
    blue = (picture[:PANEL_HEIGHT] == (255, 0, 0)).all(axis=2)
    left, top, side, _ = inset.place
    rows, columns = np.nonzero(blue[top : top + side, left : left + side])
    assert 25**2 < len(rows) < blue.sum()
    clicked = clicked_pixel(registration, left + columns.mean(), top + rows.mean(), [inset])
    assert clicked == pytest.approx((Camera.COLOR, x + 6, y + 6), abs=0.5)
    assert not insets_of(report_of(pair, [TRACK]), registration)


def test_patch_weights_are_shown():
    low, high = (draw(tracks=[TRACK], patch_weights=np.full((8, 8), w))[0] for w in (0.1, 0.9))
    assert (low != high).any(axis=2).sum() == 64 * 64


@pytest.mark.parametrize(
    "pair",
    [
        Pair(None, None, 0.0),
        Pair(None, np.full((120, 160), np.nan, np.float32), 0.0),
        Pair(np.zeros((2000, 1), np.uint8), None, 0.0),
    ],
)
def test_the_size_never_changes(pair):
    far = dataclasses.replace(TRACK, box=Box(-1e9, 1e9, 5, 5), state=State.LOST)
    assert draw(pair, [far])[0].shape == (*OVERLAY_SIZE[::-1], 3)
