import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from tilesat import Board, InputError, Instance, Piece, Tiling, load, save
from tilesat.formats.instance_file import dumps, from_json
from tilesat.model import catalogue

SAMPLE = """\
{
  "format": 1,
  "name": "ring",
  "board": {
    "picture": [
      "###?",
      "#.##"
    ],
    "wrap": [1]
  },
  "pieces": [
    {"name": "I2", "count": [1, null]},
    {"name": "hook", "picture": ["##", "#."], "count": [0, 2], "turn": "rotate", "weight": 3}
  ],
  "placed": [{"piece": "I2", "cells": [[0, 0], [1, 0]]}],
  "meta": {"anything": "is kept"}
}
"""


def test_format_1_is_read_and_written_as_ever():
    instance = load(SAMPLE)
    assert instance == Instance(
        Board((2, 4), [(1, 1)], [(0, 3)], [1]),
        [
            Piece("I2", [(0, 0), (0, 1)], 1),
            Piece("hook", [(0, 0), (0, 1), (1, 0)], 0, 2, "rotate", 3),
        ],
        Tiling([("I2", [(0, 0), (1, 0)])]),
    )
    written = dumps(instance)
    assert json.loads(written) == json.loads(SAMPLE)
    assert '\n      "###?",\n      "#.##"\n' in written


@st.composite
def instances(draw):
    shapes = array_shapes(min_dims=2, max_dims=3, min_side=0, max_side=3)
    grid = draw(arrays(np.uint8, shapes, elements=st.integers(0, 2)))
    board = Board.from_grid(grid, draw(st.sets(st.integers(0, 1))))
    cells = st.lists(st.tuples(*[st.integers(0, 2)] * grid.ndim), min_size=1, max_size=4)
    names = st.sampled_from(["I2", "i2", "pentominoes", "a.txt"]) | st.text(min_size=1)
    pieces = [
        Piece(
            name,
            draw(cells | st.just(catalogue.named("I2")[0].cells)),
            draw(st.integers(0, 1)),
            draw(st.none() | st.integers(1, 2)),
            draw(st.sampled_from([None, "free", "rotate", "fixed"])),
            draw(st.integers()),
        )
        for name in draw(st.lists(names, unique=True, max_size=3))
    ]
    meta = draw(st.dictionaries(st.text(), JSON, max_size=2))
    return Instance(board, pieces, name=draw(st.text()), meta=meta)


KEYS = ["format", "name", "board", "pieces", "placed", "meta", "size", "picture", "holes", "count"]
JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, 2, -1, 10**30, 1.5, "", "I2", "#.", "free"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@settings(max_examples=100)
@given(instances())
def test_every_instance_comes_back(instance):
    back = load(dumps(instance))
    assert (back, back.name, back.meta) == (instance, instance.name, instance.meta)


def test_a_long_strip_is_saved_by_its_size(tmp_path):
    strip = load(Board((5, 10**18), holes=[(2, 10**17)]))
    save(strip, tmp_path / "strip.json")
    assert load(tmp_path / "strip.json") == strip


def test_defaults_sets_and_piece_files(tmp_path):
    assert [piece.name for piece in from_json({"board": {"picture": []}}).pieces] == ["I3"]
    (tmp_path / "hook.txt").write_text("##\n#")
    pieces = [{"name": "trominoes", "count": 1}, {"name": "hook.txt"}]
    (tmp_path / "a.json").write_text(json.dumps({"board": {"size": [2, 3]}, "pieces": pieces}))
    found = {piece.name: piece.most for piece in load(tmp_path / "a.json").pieces}
    assert found == {"I3": 1, "L3": 1, "hook": None}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 3, "more": 0', "format 3.*newer"),
        ('"format": 1', '"format": true', "format must be a whole number, not true"),
        ('"wrap"', '"warp"', "unknown key 'warp' in board; did you mean 'wrap'"),
        ('"weight": 3', '"weight": 3, "weight": 4', "'weight' is given twice"),
        ('"weight": 3', '"weight": 3.0', r"pieces\[1\].weight must be a whole number"),
        ('"weight": 3', '"weight": NaN', "NaN"),
        ('"weight": 3', '"weight": ' + "9" * 5000, "too many digits"),
        ('"weight": 3', '"weight": 3,', "line 13, column"),
        ("[0, 2]", "[0, true]", r"pieces\[1\].count"),
        ("[0, 2]", "null", r"pieces\[1\].count"),
        ('"#.##"', '"#o##"', r"board.picture\[1\], column 2: 'o'"),
        ('"#.##"', '["#.##"]', r"board.picture\[1\] must be a string"),
        ('"wrap": [1]', '"size": [2, 4]', "either a size or a picture"),
        ('"wrap": [1]', '"holes": [[0, true]]', r"board.holes\[0\]\[1\] must be a whole number"),
        ('"wrap": [1]', '"holes": [[2, 0]]', "outside"),
        ('"wrap": [1]', '"optional": [[1, 1]]', "both a hole and optional"),
        ("[1, 0]]", "[1, 1]]", "placed beforehand"),
        ('"is kept"', "[" * 101 + "]" * 101, "TILESAT_MAX_NESTING"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        load(SAMPLE.replace(old, new))


def test_brackets_in_strings_do_not_count_as_nesting():
    assert load(SAMPLE.replace("ring", '\\"' + "[" * 200)).name == '"' + "[" * 200


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=400)
@given(st.integers(0, len(list(places(json.loads(SAMPLE)))) - 1), JSON)
def test_any_value_anywhere_is_refused_or_read(index, value):
    data = json.loads(SAMPLE)
    parent, key = list(places(data))[index]
    parent[key] = value
    try:
        instance = load(json.dumps(data, indent=1))
    except InputError as error:
        assert str(error).startswith("the text: ")
    else:
        assert load(dumps(instance)) == instance
