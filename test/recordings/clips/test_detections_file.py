import pytest

from rgbt_tracking.errors import InputError
from rgbt_tracking.recordings.clips.detections_file import read_detections

ROWS = "2,5,6,7,8,1\n0,-1.5,2,3,4,0.5\n2,1,2,3,4,0.25\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "detections.csv").write_bytes(content.encode())
        return read_detections(tmp_path / "detections.csv", 4)

    return read


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "\ufeffFrame;X;Y;W;H;Score\r\n" + ROWS.replace(",", ";").replace("\n", "\r\n;;;;;\r\n"),
        '"frame"\t"x"\t"y"\t"width"\t"height"\t"confidence"\n\n' + ROWS.replace(",", "\t"),
        ROWS.replace(",", ";").replace(".", ","),
        "class,frame,bb_left,bb_top,bb_width,bb_height,conf\n"
        + "".join(f"person,{row}\n" for row in ROWS.split()),
    ],
)
def test_each_frame_gets_its_rows(read, content):
    found = read(content)
    assert [each.shape for each in found] == [(1, 5), (0, 5), (2, 5), (0, 5)]
    assert found[0].tolist() == [[-1.5, 2, 3, 4, 0.5]]
    assert found[2].tolist() == [[5, 6, 7, 8, 1], [1, 2, 3, 4, 0.25]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("4,1,2,3,4,1", "row 4,1,2,3,4,1, but frames count from 0 to 3"),
        ("0.5,1,2,3,4,1", "frames count"),
        ("0,1,2,-3,4,1", "negative"),
        ("0,1,2,3,4,97", "from 0 to 1"),
        ("0,nan,2,3,4,1", "must be a number"),
        ("0;1,5;2.5;3;4;0,9", "decimals with a point"),
        ("frame,x1,y1,x2,y2,score\n" + ROWS, "header must name frame,x,y,w,h,score"),
        ("0,-1,1,2,3,4,1,-1,-1,-1", "expected 6 numbers"),
    ],
)
def test_what_could_be_misread_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
