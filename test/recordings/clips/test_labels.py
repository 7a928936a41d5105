import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.labels import labelled, present, read_boxes


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "labels.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_boxes(path, **options)

    return read


@given(
    rows=st.lists(st.lists(st.floats(-1e4, 1e4), min_size=4, max_size=4), min_size=1, max_size=5),
    separator=st.sampled_from([",", "\t", " ", ", ", ";", "   "]),
    newline=st.sampled_from(["\n", "\r\n", "\r", " \n", ",\n"]),
    start=st.sampled_from(["", "\ufeff", "X,Y,W,H\n", "# a note\n"]),
    blank_lines=st.integers(0, 3),
)
def test_files_as_people_save_them(read, rows, separator, newline, start, blank_lines):
    lines = newline.join(separator.join(map(repr, row)) for row in rows)
    assert read(start + lines + newline * blank_lines).tolist() == rows


def test_unlabelled_and_absent_frames(read):
    boxes = read("1,2,3,4\nNaN,NaN,NaN,NaN\n0,0,0,0\n")
    assert labelled(boxes).tolist() == [True, False, True]
    assert present(boxes).tolist() == [True, False, False]


@pytest.mark.parametrize(
    "content",
    [
        "1,5;2;3,5;4",
        "1,5\t2\t3,5\t4",
        "1,5 2 3,5 4",
        '"1,5",2,"3,5",4',
        'My labels\n\nFrame,Height (px),Width (px),Left,Top,Notes\n0,4,3.5,1.5,2,"dim, far"',
        "1.5,4,3,2,5,3,4,6",  # VOT's four corners
    ],
)
def test_decimal_commas_headings_and_polygons(read, content):
    assert read(content).tolist() == [[1.5, 2, 3.5, 4]]


def test_vots_masks_give_their_boxes(read):
    assert read("m1,2,3,4,0,5,7\nm2,2,3,4,12\n").tolist() == [[1, 2, 3, 4], [2, 2, 3, 4]]


def test_corners(read):
    assert read("10 20 15 40", corners=True).tolist() == [[10, 20, 5, 20]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1,2,3,4\n1,2,3\n", "line 2: expected 4 numbers"),
        ("1,500;2;3;4", "decimals or thousands"),
        ("1,,3,4", "line 1"),
        ("1,2,3,4\n#N/A,2,3,4", "line 2"),
        ("1,5;2;3;4\n" * 60 + "1,5;2;3", "line 61"),
        ("x1,y1,x2,y2\n1,2,3,4", "line 1"),
        ("1,2,inf,4", "line 1"),
        ("\n\n", "empty"),
        ("1,2,3,4".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_could_be_misread_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@given(st.text("0123456789,;.-e naif\t\n", max_size=40) | st.binary(max_size=20))
def test_any_file_gives_boxes_or_one_line(read, content):
    try:
        boxes = read(content)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert boxes.shape[1] == 4
        assert not np.isinf(boxes).any()


def test_a_bad_cell_among_decimal_commas_is_blamed_on_its_own_line(tmp_path):
    (path := tmp_path / "a.txt").write_text("1,5;2;3;4\n1,5;2;3;4\n1,5;n/a;3;4\n")
    with pytest.raises(InputError, match="line 3"):
        read_boxes(path)
