import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tilesat
from tilesat import InputError, Tiling
from tilesat.formats.answers import read_answer, result_text, tiling_from_json


@st.composite
def tilings(draw):
    cell = st.tuples(*[st.integers(0, 3)] * draw(st.integers(2, 3)))
    names = st.sampled_from(["I2", 'a "b"', "é 5%d"])
    return Tiling(draw(st.lists(st.tuples(names, st.lists(cell, min_size=1, max_size=4)))))


@given(tilings())
def test_a_tiling_reads_back(tiling):
    assert tiling_from_json(json.loads(json.dumps(tiling.to_json()))) == tiling


def test_answer_files(tmp_path):
    path = tmp_path / "answer.json"
    path.write_text('{"status": "tileable", "tiling": []}', encoding="utf-16")
    assert read_answer(path) == {"status": "tileable", "tiling": []}
    path.write_text("[]")
    assert read_answer(path) == {"tiling": []}
    for text in ("tileable", "3", "{}\n{}", ""):
        path.write_text(text)
        with pytest.raises(InputError, match=r"answer\.json: "):
            read_answer(path)


VALUES = st.recursive(
    st.sampled_from([0, 1, -1, True, None, 0.5, 2**63, "I2"]),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.just("I2") | VALUES, VALUES)
def test_any_tile_is_refused_or_kept_exactly(piece, cells):
    data = [{"piece": piece, "cells": cells}]
    try:
        tiling = tiling_from_json(data)
    except InputError as error:
        assert "tiling" in str(error)
    else:
        assert json.dumps(tiling.to_json()) == json.dumps(data)


@pytest.mark.parametrize("size", ["0x0", "3x3", "3x256", "2x2x3", "30x30"])
def test_a_result_written_in_pieces_is_its_json(size):
    result = tilesat.solve(size, tilesat.Piece('50% "%d"', [(0, 0), (0, 1), (0, 2)]))
    assert "".join(result_text(result, explain=True)) == json.dumps(result.to_json(True))
