import contextlib
import pkgutil
from collections import Counter

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, sparse
from scipy.optimize import linprog

import tilesat
from tilesat import InputError, generate
from tilesat.checking.tilings import fault_in
from tilesat.generators import built_in, generate_with_tiling
from tilesat.generators.chance import Chance
from tilesat.generators.families import find
from tilesat.generators.family import BUILT_IN
from tilesat.presolve.split import split

FAMILIES = {name: find(name) for name in BUILT_IN}
BARS = [(3, 3), (2, 2), (4, 4), (2, 3), (4, 3)]


def classes(instance, across, down):
    """Count the cells by row modulo `down` and column modulo `across`."""
    cells = np.argwhere(instance.board.grid) % (down, across)
    return np.bincount(cells @ (across, 1), minlength=across * down).reshape(down, across)


def balanced(instance, across, down):
    """Whether the class counts are a row term plus a column term, as those of every tiling are."""
    return not np.diff(np.diff(classes(instance, across, down), axis=0), axis=1).any()


def has_fractional_tiling(instance):
    number = {cell: i for i, cell in enumerate(instance.board.cells)}
    options = [cells for _, cells in reference.placements(instance)]
    entries = [(number[cell], j) for j, cells in enumerate(options) for cell in cells]
    matrix = sparse.csr_array((np.ones(len(entries)), tuple(zip(*entries, strict=True))))
    found = linprog(
        np.zeros(len(options)), A_eq=matrix, b_eq=np.ones(len(number)), method="highs-ipm"
    )
    return found.status == 0


def boundary_word(grid, across, down):
    """Reduce, in the free product, the walk round a square that is notched in its top row."""
    walk = []
    for present in grid[0]:
        walk += [(0, 1)] if present else [(1, 1), (0, 1), (1, -1)]
    word = []
    for axis, steps in [*walk, (1, len(grid)), (0, -len(grid)), (1, -len(grid))]:
        if word and word[-1][0] == axis:
            steps += word.pop()[1]
        if steps % (across, down)[axis]:
            word.append((axis, steps))
    return word


def test_each_built_in_module_is_listed_under_the_name_of_its_family():
    modules = {module.name for module in pkgutil.iter_modules(built_in.__path__)}
    assert modules == {name.replace("-", "_") for name in BUILT_IN}
    assert all(family.name == name for name, family in FAMILIES.items())


def test_chance_is_splitmix64_in_batches_of_any_size():
    chance = Chance(1234567)
    drawn = [*chance.words(1).tolist(), *chance.words(2).tolist()]
    assert drawn == [6457827717110365317, 3203168211198807973, 9817491932198370423]


@pytest.mark.parametrize(
    ("arguments", "parameters", "digest"),
    [
        (("planted", 42, 1), {}, "614d4bc6f8833e12"),
        (("planted", 30, 7), {"density": 0.1, "bars": (2, 3)}, "62ab6ef4d2a800a7"),
        (("spaced", 36, 1), {}, "d5a0a1c4b96df250"),
        (("spaced", 24, 2**64 - 1), {"bars": 4}, "22b1103b57bf6bca"),
        (("perturbed", 30, 1), {}, "5a7ea0f5ae739425"),
        (("mutilated", 18, 0), {}, "53c123b6d5772bdc"),
        (("twisted", 36, 1), {"density": 0.03}, "335416aa3760147d"),
        (("sheared", 30, 1), {}, "bd3a82572510d0b9"),
        (("pierced", 24, 1), {}, "b9d1904891b52c18"),
        (("uniform", 21, 1), {}, "43949f1eb5a8c2f4"),
        (("hole-free", 40, 1), {}, "b5933911e9e8cf7c"),
        (("chessboard", 8, 0), {}, "5853e9adf979b1ba"),
    ],
)
def test_a_seed_names_the_same_instance_for_ever(arguments, parameters, digest):
    assert generate(*arguments, **parameters).digest[:16] == digest


@pytest.mark.parametrize("family", FAMILIES)
def test_meta_is_enough_to_make_the_instance_again(family):
    instance = generate(family, 24, 5)
    meta = instance.meta
    assert generate(meta["family"], meta["size"], meta["seed"], **meta["parameters"]) == instance
    assert meta.get("status", "either") == FAMILIES[family].answer
    assert (generate(family, 24, 6) != instance) == FAMILIES[family].seeded


@pytest.mark.parametrize("bars", BARS)
@pytest.mark.parametrize("family", ["planted", "hole-free"])
def test_the_planted_tiling_is_one(family, bars):
    instance, tiling = generate_with_tiling(family, 31, 2, bars=bars)
    assert fault_in(instance, tiling) is None


@pytest.mark.parametrize("family", ["planted", "perturbed", "spaced", "uniform", "twisted"])
@pytest.mark.parametrize("density", [0.02, 0.06])
def test_density_is_the_share_of_holes_to_within_a_bar(family, density):
    holes = generate(family, 60, 1, density=density).board.holes
    assert abs(len(holes) - density * 3600) < 3


@pytest.mark.parametrize("bars", BARS)
def test_spaced_holes_keep_their_distance_and_balance_the_colours(bars):
    instance = generate("spaced", 36, 3, bars=bars)
    holes, margin = instance.board.hole_array, max(bars)
    assert margin <= holes.min() <= holes.max() < 36 - margin
    assert ndimage.label(instance.board.grid == 0, np.ones((3, 3)))[1] == len(holes)
    assert balanced(instance, *bars)


def test_small_spaced_squares_do_not_fail_by_bad_luck():
    assert {len(generate("spaced", 12, seed).board.holes) for seed in range(20)} == {6}


@pytest.mark.parametrize("bars", BARS)
def test_perturbed_moves_holes_within_their_classes(bars):
    before = generate("planted", 30, 4, density=0.07, bars=bars)
    after = generate("perturbed", 30, 4, moves=5, bars=bars)
    assert len(before.board.holes - after.board.holes) == 5
    assert (classes(before, *bars) == classes(after, *bars)).all()


@pytest.mark.parametrize("bars", BARS)
def test_mutilated_squares_fail_a_colouring(bars):
    assert not balanced(generate("mutilated", 48, bars=bars), *bars)


def test_the_lp_refutes_mutilated_squares():
    assert not has_fractional_tiling(generate("mutilated", 18))


@pytest.mark.parametrize("size", [2, 3, 4])
def test_dominoes_do_not_tile_the_chessboard(size):
    instance = generate("chessboard", size)
    assert instance.board.area == size * size - 2
    assert reference.packings(instance) == []


@pytest.mark.parametrize(("size", "bars"), [(15, (3, 3)), (24, (4, 4)), (18, (3, 2)), (35, (5, 5))])
def test_twisted_squares_pass_the_lp_but_not_the_boundary_word(size, bars):
    instances = [generate("twisted", size, seed, bars=bars) for seed in range(30)]
    for instance in instances:
        assert balanced(instance, *bars)
        assert boundary_word(instance.board.grid, *bars)
        assert not boundary_word(np.ones((size, size)), *bars)
    assert has_fractional_tiling(instances[0])


@pytest.mark.parametrize("density", [0, 0.04])
def test_sat_agrees_that_twisted_is_untileable_and_the_cyclic_order_is_not(density):
    twisted = generate("twisted", 15, 1, density=density)
    assert tilesat.solve(twisted, solver="sat", presolve=False).status == "untileable"
    cyclic = tilesat.Board((15, 15), [(0, 3), (0, 7), (0, 11)])
    assert not boundary_word(cyclic.grid, 3, 3)
    assert tilesat.solve(cyclic, solver="sat", presolve=False).status == "tileable"


@given(st.integers(6, 40), st.integers(0, 99), st.floats(0, 0.8), st.sampled_from(BARS[:4]))
def test_hole_free_regions_are_connected_and_have_no_holes(size, seed, density, bars):
    grid = generate("hole-free", size, seed, density=density, bars=bars).board.grid
    assert ndimage.label(grid)[1] <= 1
    assert ndimage.label(np.pad(grid, 1) == 0)[1] == 1


def test_uniform_holes_nearly_always_fail_a_colouring():
    passes = Counter(balanced(generate("uniform", 30, seed), 3, 3) for seed in range(100))
    assert passes[False] >= 95


@pytest.mark.parametrize(
    ("arguments", "parameters", "reason"),
    [
        (("plant", 30), {}, "choose from planted"),
        (("planted", 2), {}, "at least 3"),
        (("planted", 30.5), {}, "size must be a whole number"),
        (("planted", 10**6), {}, "TILESAT_MAX_CELLS"),
        (("planted", 30, -1), {}, "the seed must be at least 0"),
        (("planted", 30), {"density": 1.5}, "share of holes"),
        (("planted", 30), {"density": float("nan")}, "share of holes"),
        (("planted", 30), {"bars": 1}, "bars must be at least 2"),
        (("planted", 6), {"bars": 4, "density": 0}, "jams"),
        (("perturbed", 9), {"moves": 50}, "cannot move 50 holes"),
        (("spaced", 31), {}, "multiple of 3"),
        (("spaced", 30), {"density": 0.3}, "room for holes runs out"),
        (("mutilated", 9), {}, "at least 12"),
        (("mutilated", 20), {"bars": 5}, "no room for 5 holes"),
        (("mutilated", 12), {"density": 0.1}, "no parameter density"),
        (("twisted", 18), {"bars": 2}, "3 or longer"),
        (("twisted", 18), {"density": 0.3}, "room for holes runs out"),
    ],
)
def test_impossible_parameters_are_refused_with_the_reason(arguments, parameters, reason):
    with pytest.raises(InputError, match=reason):
        generate(*arguments, **parameters)


@pytest.mark.parametrize("family", FAMILIES)
@given(st.integers(0, 24), st.floats(0, 1), st.tuples(st.integers(2, 5), st.integers(2, 5)))
def test_any_parameters_give_an_instance_or_a_refusal(family, size, density, bars):
    offered = {"density": density, "bars": bars}
    parameters = {key: offered[key] for key in offered.keys() & FAMILIES[family].defaults.keys()}
    with contextlib.suppress(InputError):
        instance, tiling = generate_with_tiling(family, size, **parameters)
        assert instance.board.size == (size, size)
        assert tiling is None or fault_in(instance, tiling) is None


@pytest.mark.parametrize("size", [12, 31, 50])
def test_sheared_regions_have_their_planted_tiling_and_it_is_not_all_upright(size):
    instance, tiling = generate_with_tiling("sheared", size, 1, density=0.04)
    assert fault_in(instance, tiling) is None
    assert len({tile.cells[0][0] == tile.cells[1][0] for tile in tiling}) == 2


@pytest.mark.parametrize("seed", range(6))
def test_pierced_squares_are_untileable_though_no_colouring_shows_it(seed):
    instance = generate("pierced", 15, seed)
    assert balanced(instance, 3, 3)
    assert tilesat.count(instance, solver="profile", presolve=False).count == 0
    larger = generate("pierced", 24, seed)
    assert has_fractional_tiling(larger)
    assert split(larger).refutation.certificate["kind"] == "conjugacy"
