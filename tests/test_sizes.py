"""Input that is large in one way only is answered in little memory, or refused."""

import json
import tracemalloc

import pytest

import tilesat
from tilesat import Board, Instance, Piece
from tilesat.model import piece

FAR = Piece("far", [(0, 0), (30_000, 30_000)])


def test_a_large_rectangle_is_not_turned_cell_by_cell(monkeypatch):
    monkeypatch.setattr(piece, "normalised", None)
    assert tilesat.count("4x4", "1000x1000").count == 0
    assert tilesat.count("4x4", "999x1000,I2").count == 36


@pytest.mark.parametrize("name", ["I1", "I4", "2x3", "3x3", "1x2x3", "2x2x3"])
@pytest.mark.parametrize("turn", ["free", "rotate", "fixed"])
def test_a_box_turns_as_any_other_piece(name, turn):
    [box] = tilesat.load("4x4x4", f"{name}/{turn}").pieces
    turned = box.orientations(3)
    piece._orientations.cache_clear()
    assert turned == Piece(name, list(box.cells), turn=turn).orientations(3)


def test_cells_far_apart_take_little_memory(tmp_path):
    torus = Instance(Board((4, 4), wrap=(0, 1)), [FAR, Piece("near", [(0, 0), (30_001, 30_000)])])
    tilesat.placements("2x2")
    tracemalloc.start()
    try:
        tilesat.save(torus, tmp_path / "far.json")
        placed = tilesat.placements(torus)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50e6 and placed.n_options == 32
    assert tilesat.load(tmp_path / "far.json") == torus
    assert "cells" in json.loads((tmp_path / "far.json").read_text())["pieces"][0]


def test_a_strip_declines_them():
    with pytest.raises(tilesat.Declined, match="over 1,000 cells apart"):
        tilesat.series("4x4", [Piece("far", [(0, 0), (0, 30_000)]), "I2"], memory=2)


@pytest.mark.parametrize("options", [{"jobs": 10**6}, {"solver": "dlx:threads=1000000"}])
def test_a_million_jobs_are_refused(options):
    with pytest.raises(tilesat.InputError, match="TILESAT_MAX_JOBS"):
        tilesat.count("2x2", "I2", **options)
