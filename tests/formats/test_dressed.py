"""Random boards and piece sets, dressed as people type them, come back whole or not at all."""

import re
import shlex
from random import Random

import pytest

from tilesat import InputError, Piece, load

pytestmark = pytest.mark.filterwarnings("ignore::tilesat.InputWarning")

#: A mark for cells and one for holes: those that are read unasked, and those that need a flag.
KNOWN = ["#.", "#.", "# ", "X.", "x-", "X_", "10", "10", "█░", "█ ", "⬛⬜"]
NAMED = [".#", "o.", "o ", "01", "o,", "_X", "10"]
TITLES = ["My board", "# Puzzle", "Ring", "board", "Region 10", "Puzzle #2", "Solve this.", "TOP"]
SIZES = [(1, 4), (2, 2), (2, 5), (3, 3), (4, 4), (5, 1), (10, 10), (11, 2)]
#: Letters of both cases, among them the marks for cells and those of the titles.
LETTERS = "ABCDRXabcdegnox"
ADVICE = re.compile(r"--(cell-width|separator|lines|blank-lines) ('.'|[^\s,]+|,)")


def draw_cells(random):
    """Return the size of a box, and some cells that reach from its first corner to its last."""
    height, width = size = random.choice(SIZES)
    share = random.choice([0.5, 0.8, 1])
    box = [(r, c) for r in range(height) for c in range(width)]
    return size, {cell for cell in box if random.random() < share} | {box[0], box[-1]}


def draw_patches(random, size, cells):
    """Cut some cells into connected patches, each with a letter of its own."""
    free, patches = set(cells), {}
    for letter in random.sample(LETTERS, len(LETTERS)):
        if not free:
            break
        patch = [min(free)]
        for _ in range(random.choice([0, 1, 2, 3, 4])):
            near = {(r + i, c + j) for r, c in patch for i, j in ((0, 1), (1, 0), (0, -1))}
            patch += random.sample(
                sorted(near & free - {*patch}), min(1, len(near & free - {*patch}))
            )
        patches[letter] = patch
        free -= set(patch)
    return patches


def rows_of(size, marks, hole, between=""):
    if between.strip(" ") and hole == " ":
        hole = ""  # In a spreadsheet, an empty field.
    height, width = size
    return [between.join(marks.get((r, c), hole) for c in range(width)) for r in range(height)]


def surrounded(random, rows, header=()):
    """Return a text with any of indentation, a fence, a title, a caption and a quotation."""
    indent, trailing = random.choice(["", "", "  "]), random.choice(["", "", " "])
    lines = [*header, *(indent + row + trailing for row in rows)]
    if random.random() < 0.2:
        lines = ["```", *lines, "```"]
    if random.random() < 0.4:
        lines = [random.choice(TITLES), *random.choice([[], [""]]), *lines]
    if random.random() < 0.2:
        lines = [*lines, *random.choice([[], [""]]), random.choice(TITLES)]
    if random.random() < 0.1:
        lines = [f"> {line}" for line in lines]
    return random.choice(["\n", "\r\n"]).join(lines) + "\n"


def draw_dressed_board(random):
    """Return a text, the flags that it needs, and its cells."""
    size, cells = draw_cells(random)
    is_named = random.random() < 0.35
    cell, hole = random.choice(NAMED if is_named else KNOWN)
    between = "" if hole == "," else random.choice(["", "", "", " ", ",", "; ", "\t"])
    rows = rows_of(size, dict.fromkeys(cells, cell), hole, between)
    header = []
    if random.random() < 0.3:
        header.append(random.choice([" ", "x", ","]).join(map(str, size)))
    if random.random() < 0.1 and all(row.strip(" ,;\t") for row in rows):
        rows = [line for row in rows for line in (row, "")]
    return surrounded(random, rows, header), {"cell_chars": cell} if is_named else {}, cells


def shape(cells):
    return Piece("shape", list(cells)).cells


def advised_flags(error):
    """Yield each flag that a message offers, as an argument of `load`."""
    for name, value in ADVICE.findall(str(error)):
        [value] = shlex.split(value)
        if name == "blank-lines":
            yield from ({"blank_lines": meaning} for meaning in ("skip", "holes"))
        elif name == "lines":
            yield {"lines": tuple(map(int, value.split("-")))}
        else:
            yield {name.replace("-", "_"): int(value) if name == "cell-width" else value}


def boards_by_advice(text, flags):
    """Yield the shape of each board that a user can reach by following the advice."""
    try:
        yield shape(load(text, **flags).board.cells)
    except InputError as error:
        for more in advised_flags(error):
            if flags.keys().isdisjoint(more):
                yield from boards_by_advice(text, flags | more)


def test_a_dressed_board_comes_back_or_the_advice_leads_to_it():
    random, refused, trials = Random(1), 0, 3000
    for _ in range(trials):
        text, flags, cells = draw_dressed_board(random)
        try:
            found = load(text, **flags).board.cells
        except InputError as error:
            refused += 1
            assert shape(cells) in boards_by_advice(text, flags), (text, flags, error)
        else:
            assert shape(found) == shape(cells), (text, flags)
    assert refused < trials / 4


def test_dressed_placed_pieces_come_back_or_are_refused():
    random, refused, trials = Random(2), 0, 1000
    for _ in range(trials):
        size, cells = draw_cells(random)
        patches = draw_patches(random, size, cells - {max(cells)})
        placed = dict(random.sample(sorted(patches.items()), random.randint(1, len(patches))))
        marks = dict.fromkeys(cells, "#") | {c: x for x, patch in placed.items() for c in patch}
        text = surrounded(random, rows_of(size, marks, ".", random.choice(["", "", ","])))
        pieces = [Piece(letter, patch, turn="fixed") for letter, patch in placed.items()]
        try:
            instance = load(text, pieces, placed=True)
        except InputError:
            refused += 1
        else:
            assert set(instance.board.cells) == cells, text
            assert {name: sorted(own) for name, own in instance.placed} == {
                letter: sorted(patch) for letter, patch in placed.items()
            }, text
    assert refused < trials / 3


def lettered(random, size, patches):
    marks = {cell: letter for letter, patch in patches.items() for cell in patch}
    rows = rows_of(size, marks, random.choice(".. "), random.choice(["", "", "", " ", ","]))
    header = [f"{len(patches)} 3 4"] if random.random() < 0.2 else []
    return surrounded(random, rows, header), patches


def labelled(random, patches):
    cell, hole = random.choice(KNOWN)
    names = random.choice([["hook", "bar", "Tee", "step 2"], ["A", "B", "C", "L"], list("2345")])
    ending, gap = random.choice(["", ":"]), random.choice([[], [""], [""]])
    pieces, lines = dict(zip(names, map(shape, patches.values()), strict=False)), []
    for name, cells in pieces.items():
        size = [max(axis) + 1 for axis in zip(*cells, strict=True)]
        lines += [name + ending, *rows_of(size, dict.fromkeys(cells, cell), hole), *gap]
    return surrounded(random, lines), pieces


def test_a_dressed_set_of_pieces_comes_back_or_is_refused(tmp_path):
    random, refused, trials, path = Random(3), 0, 0, tmp_path / "set.txt"
    while trials < 1500:
        size, cells = draw_cells(random)
        patches = draw_patches(random, size, cells)
        if len(patches) < 2:
            continue
        trials += 1
        is_lettered = random.random() < 0.5
        text, drawn = lettered(random, size, patches) if is_lettered else labelled(random, patches)
        path.write_text(text, newline="")
        try:
            found = {piece.name: piece.cells for piece in load("3x3", path).pieces}
        except InputError:
            refused += 1
        else:
            assert found == {name: shape(own) for name, own in drawn.items()}, text
    assert refused < trials / 3


ONES = "1111111111\n" * 10


@pytest.mark.parametrize("size", ["10 10", "10x10", "10,10", "10 10 1"])
@pytest.mark.parametrize("flags", [{}, {"cell_chars": "1"}])
def test_a_size_line_of_ones_and_zeros_is_no_row(size, flags):
    assert load(f"{size}\n{ONES}", **flags).board == load("10x10").board


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [
        (f"10\n{ONES}", {}, "--lines 2-11 to leave it out, or --lines 1-11"),
        (f"10\n10\n{ONES}", {}, "--lines 3-12 to leave it out"),
        (f"11 11\n{ONES}", {}, "could be the size or a row"),
        ("AbC\nAbC\n###\n", {}, "--placed"),
        ("Look\n.ooo\n", {"cell_chars": "o"}, "--lines 2-2"),
        ("Q1\n101\n111\n", {"cell_chars": "1"}, "--lines 2-3"),
        ("# #\n# #\n", {}, "--cell-width 1 if they are holes, or --cell-width 2"),
        (". . .\n. . .\n", {"cell_chars": "."}, "--cell-width 1"),
        (".##\n  #.#\n  ###\n", {}, "--separator ' '"),
        ("o,o\no,o\n", {"cell_chars": "o"}, "--separator ,"),
        ("TRUE,FALSE\nTRUE,TRUE\n", {"cell_chars": "T"}, "could be text|is not one cell"),
        ("##\n#.\n\n##\n.#\n", {}, "--blank-lines"),
        ("##\n\n##\n\n##\n", {}, "--blank-lines"),
        ("##\n  \n##\n", {}, "--blank-lines"),
        ("##\n```\n##\n```\n", {}, "--blank-lines"),
        ("\t##\n    ##\n", {}, "how wide a tab is"),
        ("2\nXXXX__\nXXXX__\n", {}, "--cell-chars _ if only '_' is a cell"),
        ("#?\n#X\n", {}, "replace it with #"),
    ],
)
def test_two_readings_are_an_error_that_says_how_to_choose(text, flags, advice):
    with pytest.raises(InputError, match=advice):
        load(text, **flags)


def test_rows_of_mixed_case_are_placed_pieces():
    assert len(load("AbC\nAbC\n###\n###\n", "I2", placed=True).placed) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"lines": (2, 1)}, "a first and a last line"),
        ({"lines": (1, 9)}, "ends before line 9"),
        ({"separator": "ab"}, "one character"),
        ({"separator": ",", "cell_width": 2}, "exclude each other"),
        ({"separator": "#", "cell_chars": "#"}, "cannot be both"),
    ],
)
def test_flags_that_make_no_sense(flags, message):
    with pytest.raises(InputError, match=message):
        load("##\n##\n", **flags)
