from pipelines import both, fed, pipeline_with
from recorded import read_csv
from rgbt_tracking.recordings.outputs.track_csv import csv_writer
from rigs import gliding


def test_a_first_report_without_a_target_adds_no_row(tmp_path):
    empty = fed(pipeline_with(), both(0.2))[0]
    tracked = fed(pipeline_with(initial_box=gliding(0)), both(0.2))[0]
    with csv_writer(tmp_path / "a.csv") as write:
        write(empty)
        write(tracked)
    assert [row["frame"] for row in read_csv(tmp_path / "a.csv")] == ["0"]


def test_a_run_without_targets_still_has_the_header(tmp_path):
    with csv_writer(tmp_path / "a.csv") as write:
        write(fed(pipeline_with(), both(0.2))[0])
    (header,) = (tmp_path / "a.csv").read_text().splitlines()
    assert header.startswith("frame,stamp,id,state,")
