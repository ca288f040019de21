"""Long counts in parts: checkpoints and Dask."""

import json
import subprocess
import sys

import pytest

import tilesat
from tilesat import Declined, InputError

PUZZLE = "4x15", "pentominoes:1"


def test_a_count_resumes_from_a_torn_checkpoint(tmp_path):
    path = tmp_path / "parts.jsonl"
    whole = tilesat.count(*PUZZLE, checkpoint=path)
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:100]) + lines[100][:30])
    rest = tilesat.count(*PUZZLE, checkpoint=path, jobs=2)
    assert whole.count == rest.count == 1472
    assert 0 < rest.stats["nodes"] < whole.stats["nodes"]
    assert len(path.read_text().splitlines()) == len(lines) + 1
    assert "nodes" not in tilesat.count(*PUZZLE, checkpoint=path).stats


def test_one_checkpoint_keeps_different_counts_apart(tmp_path):
    options = {"solver": "dlx", "checkpoint": tmp_path / "parts.jsonl"}
    assert tilesat.count("6x6", "I2", **options).count == 6728
    assert tilesat.count("6x6", "I2", distinct="all", **options).count == 930
    assert tilesat.count("6x6", "I3", **options).count == 64


def test_another_file_is_not_taken_for_a_checkpoint(tmp_path):
    (path := tmp_path / "notes.txt").write_text(text := json.dumps({"format": 1, "board": {}}))
    with pytest.raises(InputError, match="line 1: not a checkpoint"):
        tilesat.count(*PUZZLE, checkpoint=path)
    assert path.read_text() == text
    with pytest.raises(Declined, match="checkpoints"):
        tilesat.count("4x4", "I2", solver="sat", checkpoint=tmp_path / "parts.jsonl")


def test_parts_run_on_a_dask_cluster(scheduler):
    assert tilesat.count("3x20", "pentominoes:1", scheduler=scheduler, timeout=200).count == 8


def test_the_command_sends_parts_to_a_dask_cluster(scheduler):
    words = ["count", "3x20", "-p", "pentominoes:1", "--scheduler", scheduler, "--json"]
    printed = subprocess.check_output([sys.executable, "-m", "tilesat", *words], timeout=200)
    assert json.loads(printed)["count"] == "8"
