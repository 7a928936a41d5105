import cv2
import numpy as np

from rgbt_tracking.display.choose_points import PointChooser
from rgbt_tracking.rig.calibration.points import first_moment
from rigs import arriving, color_frames, resting, thermal_frames


def test_clicks_alternate_between_the_cameras_and_land_in_their_own_pixels():
    frames = (each(seconds=0.1, path=resting) for each in (color_frames, thermal_frames))
    chooser = PointChooser(first_moment(arriving(*frames)))
    blank = chooser.picture()
    for x, y in [(700, 10), (100, 200), (300, 300), (900, 9)]:
        chooser.on_mouse(cv2.EVENT_LBUTTONDOWN, x, y)
    chooser.undo()
    for x, y in [(740, 200), (5, 5)]:
        chooser.on_mouse(cv2.EVENT_LBUTTONDOWN, x, y)
    np.testing.assert_allclose(chooser.pairs(), [[50.25, 100.25, 25.125, 50.125]])
    assert (chooser.picture()[200, [100, 740]] != blank[200, [100, 740]]).any(axis=1).all()
