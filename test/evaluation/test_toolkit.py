"""`rgbt eval` against the field's toolkit, on the official labels that the toolkit ships."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

toolkit = pytest.importorskip("rgbt")
LABELS = Path(toolkit.__file__).parent / "gt_file"
SETS = {  # the labels' folder, the colour frames' folder, the toolkit's measures
    "GTOT": ("groundtruth", "v", {"success": "MSR", "precision": "MPR"}),
    "RGBT234": ("rgbt234_gt", "visible", {"success": "MSR", "precision": "MPR"}),
    "RGBT210": ("groundtruth", "visible", {"success": "SR", "precision": "PR"}),
    "LasHeR": ("lasher_gt", "visible", {"success": "SR", "precision": "PR"}),
}


def load(name):
    if name == "GTOT":
        toolkit.utils.RGBT_start()  # the toolkit asks for this, to read corners as GTOT's own does
    try:
        return getattr(toolkit, name)()
    finally:
        toolkit.utils.RGBT_end()


def truth_of(oracle, sequence):
    labels = oracle[sequence]
    return np.array(labels["visible"] if isinstance(labels, dict) else labels, float)


def wandering(truth, random):
    """Boxes that drift off the target and back, and now and then have no area."""
    drift = np.sin(np.arange(len(truth))[:, None] / random.uniform(10, 60, 4))
    boxes = truth + drift * random.uniform(0, 1, 4) * (25, 25, 6, 6)
    boxes[:, 2:] = np.maximum(boxes[:, 2:], 1)
    boxes[7::41, 2] = 0
    return boxes


def lay_out(name, sequence, frames, folder):
    """Scoring result files counts the frames without reading them, so empty ones do."""
    labels, color, _ = SETS[name]
    (folder / color).mkdir(parents=True)
    for index in range(frames):
        (folder / color / f"{index}.jpg").touch()
    if name == "LasHeR":
        shutil.copy(LABELS / name / labels / f"{sequence}.txt", folder / "init.txt")
    else:
        shutil.copytree(LABELS / name / labels / sequence, folder, dirs_exist_ok=True)


@pytest.mark.parametrize("name", SETS)
def test_scores_agree(tmp_path, rgbt, request, name):
    oracle, random = load(name), np.random.default_rng(0)
    sequences = [str(each) for each in oracle.seqs_name]
    if not request.config.getoption("--whole-data-sets"):
        short = [each for each in sequences if len(truth_of(oracle, each)) < 400]
        at_the_edge = [each for each in short if (truth_of(oracle, each) <= 0).any()]
        sequences = list(dict.fromkeys(short[:6] + at_the_edge[:4]))
    results = tmp_path / "theirs"
    results.mkdir()
    for sequence in sequences:
        truth = truth_of(oracle, sequence)
        lay_out(name, sequence, len(truth), tmp_path / name / sequence)
        np.savetxt(results / f"{sequence}.txt", wandering(truth, random), "%.3f", ",")

    attributes = [] if name == "GTOT" else ["--attributes", LABELS / name]
    arguments = ["--compare", results, "--no-run", "--out", tmp_path, *attributes]
    assert rgbt("eval", tmp_path / name, *arguments).status == 0
    ours = json.loads((tmp_path / "scores.json").read_text())[name]["theirs"]

    oracle("theirs", str(results), seqs=sequences)
    cases = [(ours["overall"], sequences)]
    if attributes:
        cases.append((ours["attributes"]["PO"], [each for each in sequences if each in oracle.PO]))
    measures = SETS[name][2] | ({"normalized_precision": "NPR"} if name == "LasHeR" else {})
    for score, chosen in cases:
        for field, measure in measures.items():
            theirs = getattr(oracle, measure)("theirs", seqs=chosen)[0]
            assert 0.1 < theirs < 0.99
            assert score[field] == pytest.approx(theirs, abs=5e-4), field  # 0.05 of a point
