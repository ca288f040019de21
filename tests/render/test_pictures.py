import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageColor
from rich.text import Text

import tilesat
from tilesat import Board, InputError, Tileable, Tiling, Untileable, draw, load
from tilesat.model.route import Route
from tilesat.render import notebook_svg, palette
from tilesat.render.terminal import sketch

BARS = Tiling([("I2", [(0, 0), (0, 1)]), ("I2", [(1, 0), (1, 1)]), ("I2", [(0, 2), (1, 2)])])
SNAKE = Route(Board((2, 2)), (((0, 0), (0, 1)), ((1, 1), (0, 1)), ((1, 0), (1, 1))))
REFUTED = Untileable("<odd> & so", obstruction={(0, 0): 1, (0, 1): -2}, instance=load("1x3"))
THINGS = {
    "board": load("#?\n.#").board,
    "empty": Board((0, 3)),
    "no tiles": Tileable(Tiling(), instance=load("..\n", cell_chars="#")),
    "placed": load("AA#\n", "I2,I1", placed=True),
    "tiling": BARS,
    "torus": Tileable(BARS, instance=load("2x3", "I2", wrap=[0, 1])),
    "layers": Tiling([("I2", [(0, 0, 0), (1, 0, 0)])]),
    "obstruction": REFUTED,
    "best so far": tilesat.Unknown("time", best=BARS, instance=load("3x3", "I2")),
    "route": SNAKE,
    "sheet": [BARS, SNAKE, BARS],
    "pieces": load("3x3x3", "soma").pieces,
    "large": Board((300, 300), [(5, 5)]),
}


class Screen(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def colour_terminal(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")


@pytest.mark.parametrize("name", THINGS)
def test_everything_is_drawn_in_every_medium(name, tmp_path):
    for suffix in ("svg", "png"):
        draw(THINGS[name], tmp_path / f"picture.{suffix}")
    svg = ElementTree.parse(tmp_path / "picture.svg").getroot()
    with Image.open(tmp_path / "picture.png") as png:
        shape = int(svg.get("width")) / int(svg.get("height"))
        assert png.width / png.height == pytest.approx(shape, rel=0.03)
    ascii_pipe = io.TextIOWrapper(io.BytesIO(), "ascii")
    assert sketch(THINGS[name], ascii_pipe).isascii()
    assert "\x1b" not in sketch(THINGS[name], io.StringIO())
    assert "\x1b" in sketch(THINGS[name], Screen()) or name in (
        "empty",
        "no tiles",
        "route",
        "large",
    )


@pytest.mark.parametrize("copies", [1, 110])
def test_a_png_has_a_colour_a_tile_and_a_line_between_tiles(tmp_path, copies):
    shifts = [(2 * r, 3 * c) for r in range(copies) for c in range(copies)]
    draw(Tiling.join(BARS.shifted(shift) for shift in shifts), tmp_path / "bars.png")
    with Image.open(tmp_path / "bars.png") as png:
        pixels = np.array(png.convert("RGB"))
    rows, columns = np.nonzero((pixels != 255).any(axis=2))
    pixels = pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    cell = len(pixels) / (2 * copies)
    at = [
        [tuple(pixels[int((r + 0.4) * cell), int((c + 0.4) * cell)]) for c in range(3)]
        for r in (0, 1)
    ]
    assert at[0][0] == at[0][1] != at[1][1] == at[1][0]
    assert at[0][1] != at[0][2] == at[1][2] != at[1][1]
    ink = (pixels == ImageColor.getrgb(palette.COLOURS[palette.INK])).all(axis=2)
    middle = np.s_[int(cell / 2) : int(3 * cell / 2)]
    assert ink[middle, int(cell / 2)].any()
    assert not ink[int(cell / 2), middle].any()


@given(
    arrays(
        np.int32, array_shapes(min_dims=2, max_dims=3, max_side=4), elements=st.integers(-1, 11)
    ),
    st.booleans(),
)
def test_neighbours_never_share_a_colour(owner, wraps):
    paints = palette.tile_paints(owner, (0,) * wraps, np.zeros(12, int))
    for place in np.ndindex(owner.shape):
        for axis in range(owner.ndim):
            beside = list(place)
            beside[axis] += 1
            if beside[axis] < owner.shape[axis] or (wraps and axis == 0):
                beside[axis] %= owner.shape[axis]
                a, b = owner[place], owner[tuple(beside)]
                assert a == b or min(a, b) < 0 or paints[a] != paints[b]


@pytest.mark.parametrize("term", ["xterm", "xterm-256color"])
def test_twelve_pieces_have_twelve_colours_on_any_terminal(monkeypatch, term):
    monkeypatch.setenv("TERM", term)
    drawing = Text.from_ansi(sketch(load("6x10", "pentominoes").pieces, Screen()))
    assert len({span.style.bgcolor for span in drawing.spans} - {None}) == 12


def test_no_color_gives_outlines(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert sketch(BARS, Screen()).splitlines() == [
        "┌───────┬───┐",
        "│       │   │",
        "├───────┤   │",
        "│       │   │",
        "└───────┴───┘",
    ]
    assert sketch(SNAKE, Screen()).splitlines() == ["●─╮", "●─╯"]
    assert sketch(REFUTED, Screen()).splitlines()[1] == "│ 1   -2  · │"


def test_a_route_leaves_through_the_seam():
    route = Route(Board((1, 3), wrap=[1]), (((0, 0), (0, 2)),))
    assert sketch(route, io.StringIO()) == "─● · ●─"


@pytest.mark.parametrize("plain", ["", "1"])
@pytest.mark.parametrize("copies", [2, 4, 8, 25])
def test_no_line_is_wider_than_the_screen(monkeypatch, plain, copies):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("NO_COLOR", plain)
    tiling = Tiling.join(BARS.shifted((0, 3 * c)) for c in range(copies))
    drawing = Text.from_ansi(sketch(tiling, Screen())).plain
    assert max(map(len, drawing.splitlines())) <= 30
    assert ("columns 60 to 74" in drawing) == (copies == 25)


def test_a_route_that_is_cut_into_bands_keeps_its_ends(monkeypatch):
    monkeypatch.setenv("COLUMNS", "8")
    route = tilesat.Route(Board((1, 8)), [((0, c), (0, c + 1)) for c in range(7)])
    lines = [line.strip() for line in sketch(route, Screen()).splitlines()]
    assert (lines[1], lines[4]) == ("●───────", "──────●")


def test_a_board_in_a_pipe_reads_back():
    board = load("#?#\n.##").board
    assert load(sketch(board, io.StringIO())).board == board


def test_notebooks_get_a_picture_only_where_it_says_more():
    assert "&lt;odd&gt; &amp; so" in REFUTED._repr_svg_()
    assert BARS._repr_svg_().startswith("<svg")
    assert tilesat.Counted(3, instance=load("2x3"))._repr_svg_() is None
    assert notebook_svg(Board((5, 10**18))) is None


def test_refusals_leave_no_file(tmp_path):
    cases = [(BARS, "a.jpg"), ([], "a.svg"), ("6x10", "a.svg"), (Board((5, 10**18)), "a.png")]
    for thing, name in cases:
        with pytest.raises(InputError, match="draw"):
            draw(thing, tmp_path / name)
    assert not list(tmp_path.iterdir())
