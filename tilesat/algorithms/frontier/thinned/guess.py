"""The guess at a state's completions. Its logarithm is a quadratic function of the state's bits.

The *load* of an item is 1 if it is covered, and that of a multiplicity is its count so far. The
options still to come must bring every load to its final value.

The *linear* term is belief propagation's. Covering an item takes away the offers that it has from
the options to come, and so divides the completions by their sum.

The *quadratic* term sees what that misses: that a frontier which departs from the expected one over
a long stretch is hard to finish. It takes the options to come for independent Gaussian amounts,
with their shares as means, and is the logarithm of the density of the loads that they must add.
That is -z'Hz / 2, where z is the loads followed by a 1. Going back through the sweep, each option
changes the matrix H by a term of rank one.

Evaluating that for a state would take the square of the frontier's width. But its change in one
step is an affine function of the state, less one square of such a function for each option of the
step. This module finds those *forms*, and the kernel adds them up.
"""

from typing import NamedTuple

import numpy as np

from tilesat.algorithms.frontier.profile.program import Program
from tilesat.algorithms.frontier.thinned.odds import Odds
from tilesat.algorithms.jit import kernel
from tilesat.algorithms.subroutines import subroutine
from tilesat.cover.gaps import NONE
from tilesat.model.arrays import Array, starts_of

#: The variance by which a load may miss its final value. It keeps H finite.
_RIDGE = 0.005
#: Added to an option's share in its variance, since an unlikely option is not Gaussian at all.
_LEAST_SHARE = 0.02
#: Added to the share of an item's options that are still to come, which may be none.
_LEAST_REST = 0.02
#: No coefficient is larger. Only odds that have run away, as without any tiling, come near it.
_LARGEST = 1e4


class _Layout(NamedTuple):
    """Where a program has its items and options. A *column* is a bit of a key, or one of two more.

    The last column but one is for the item of the step at hand, whose own bit that step may give to
    another item. The last column is for the constant 1.
    """

    n_columns: int
    #: For each step, its item or ``NONE``.
    step_item: Array
    first_move: Array
    move_option: Array
    first_form: Array
    #: The strict cover.
    first_option: Array
    start: Array
    items: Array
    amount: Array
    #: For each option, the lowest bit of its multiplicity's counter, or ``NONE``.
    counter_column: Array
    #: For each item, its bit or ``NONE``; and the item at whose step it gets that bit.
    column: Array
    since: Array


def forms_of(program: Program, odds: Odds, memory: float) -> tuple[Array, Array]:
    """Return the ``first_form`` and the ``forms`` of `Steps`, which may take so many bytes."""
    counter_columns = np.array([_column(counter.unit) for counter in program.counters], np.int64)
    layout = _layout(program, counter_columns)
    if 4 * layout.first_form[-1] * layout.n_columns > memory:
        raise MemoryError
    forms = np.zeros((layout.first_form[-1], layout.n_columns), np.float32)
    variance = (odds.share + _LEAST_SHARE) / (1 - np.minimum(odds.share, 0.5)) ** 2

    matrix = np.zeros((layout.n_columns, layout.n_columns))
    linear = np.zeros(layout.n_columns)
    linear[counter_columns] = odds.log_fugacity
    counters = zip(counter_columns, odds.mean_count, odds.count_variance, strict=True)
    for column, mean, count_variance in counters:
        _demand(matrix, column, mean, count_variance + _RIDGE)
    _fill_backwards(forms, matrix, linear, layout, odds.share, variance, odds.log_offers)

    for counter, lowest in zip(program.counters, counter_columns, strict=True):
        for power in range(1, counter.mask.bit_count()):
            forms[:, lowest + power] = 2**power * forms[:, lowest]
    return layout.first_form, np.clip(np.nan_to_num(forms, copy=False), -_LARGEST, _LARGEST, forms)


def _column(bit: int) -> int:
    return bit.bit_length() - 1 if bit else NONE


def _layout(program: Program, counter_columns: Array) -> _Layout:
    cover = program.cover
    step_item = np.array([step.item for step in program.steps], np.int64)
    n_moves = np.array([len(step.moves) for step in program.steps], np.int64)
    # The index NONE finds the entry that is appended.
    n_options = np.append(np.diff(cover.first), 0)[step_item]
    return _Layout(
        n_columns=program.width + 2,
        step_item=step_item,
        first_move=starts_of(n_moves),
        move_option=np.array([m.option for step in program.steps for m in step.moves], np.int64),
        first_form=starts_of(n_moves + n_options),
        first_option=cover.first,
        start=cover.start,
        items=cover.items,
        amount=cover.amount,
        counter_column=np.append(counter_columns, NONE)[cover.multiplicity],
        column=np.array([_column(bit) for bit in program.covered_bit], np.int64),
        since=np.array(program.bit_since, np.int64),
    )


@kernel
def _fill_backwards(
    forms: Array,
    matrix: Array,
    linear: Array,
    layout: _Layout,
    share: Array,
    variance: Array,
    log_offers: Array,
) -> None:
    """Fill in the forms of each step, from the last.

    Invariant: the guess at the loads z between this step and the next is exp(linear'z - z'Hz / 2),
    where H is the ``matrix``.
    """
    here = layout.n_columns - 2
    # For each item, the sums over its options that are still to come.
    share_to_come = np.zeros(len(layout.column))
    variance_to_come = np.zeros(len(layout.column))
    for step in range(len(layout.step_item) - 1, -1, -1):
        item = layout.step_item[step]
        if item == NONE:
            continue
        first, end = layout.first_option[item], layout.first_option[item + 1]
        options_of_moves = layout.move_option[layout.first_move[step] : layout.first_move[step + 1]]
        own_forms = forms[layout.first_form[step] : layout.first_form[step + 1]]
        loads = _loads(layout, first, end)
        expected = _combination(share[first:end], loads)

        linear_after = linear.copy()
        for option in range(first, end):
            for held in layout.items[layout.start[option] : layout.start[option + 1]]:
                share_to_come[held] += share[option]
                variance_to_come[held] += variance[option]
                linear[here if held == item else layout.column[held]] = _linear_term(
                    log_offers[held], share_to_come[held], variance_to_come[held]
                )

        _demand(matrix, here, 1.0, _RIDGE)
        _shift(matrix, expected)
        for move, option in enumerate(options_of_moves):
            added = np.zeros(layout.n_columns) if option == NONE else loads[option - first]
            _write_gain(own_forms[move], matrix, linear, linear_after, added, expected)
        for option in range(first, end):
            root = own_forms[len(options_of_moves) + option - first]
            _integrate(root, matrix, loads[option - first], variance[option])

        # Before this step, the items that it is the first to reach are free, and have no bit.
        for held in layout.items[layout.start[first] : layout.start[end]]:
            if held != item and layout.since[held] == item:
                _move_column(own_forms, matrix, linear, layout.column[held], NONE)
        _move_column(own_forms, matrix, linear, here, layout.column[item])


@subroutine
def _loads(layout: _Layout, first: int, end: int) -> Array:
    """Return what each option of one step adds to each column."""
    loads = np.zeros((end - first, layout.n_columns))
    for option in range(first, end):
        load = loads[option - first]
        load[layout.n_columns - 2] = 1
        for held in layout.items[layout.start[option] + 1 : layout.start[option + 1]]:
            load[layout.column[held]] = 1
        if layout.counter_column[option] != NONE:
            load[layout.counter_column[option]] = layout.amount[option]
    return loads


@subroutine
def _linear_term(log_offers: float, share_to_come: float, variance_to_come: float) -> float:
    """Return the logarithm of the factor by which covering one item multiplies the completions.

    The quadratic term has its own, cruder, view of a single item. That is taken out here.
    """
    by_belief = -log_offers - np.log(share_to_come + _LEAST_REST)
    by_gaussian = (0.5 - share_to_come) / (variance_to_come + _RIDGE)
    return float(by_belief - by_gaussian)


@kernel
def _demand(matrix: Array, column: int, value: float, variance: float) -> None:
    """Add (z[column] - value)^2 / variance to z'Hz, up to a constant."""
    matrix[column, column] += 1 / variance
    matrix[column, -1] -= value / variance
    matrix[-1, column] -= value / variance


@subroutine
def _shift(matrix: Array, by: Array) -> None:
    """Make the function of z what it was at z + ``by``, up to a constant."""
    change = _combination(by, matrix)
    for column in range(len(matrix) - 1):
        matrix[column, -1] += change[column]
        matrix[-1, column] += change[column]


@subroutine
def _write_gain(
    form: Array, matrix: Array, linear: Array, linear_after: Array, added: Array, expected: Array
) -> None:
    """Write the form of a move that adds some loads. Its step adds ``expected`` ones."""
    surprise = added - expected
    pull = _combination(surprise, matrix)
    constant = 0.0
    for column in range(len(form)):
        form[column] = linear_after[column] - linear[column] - pull[column]
        constant += linear_after[column] * added[column]
        constant -= pull[column] * surprise[column] / 2
    form[-1] += constant


@subroutine
def _integrate(root: Array, matrix: Array, load: Array, variance: float) -> None:
    """Let one more option be among those to come, by the formula of Sherman and Morrison.

    That adds a square to the logarithm of the guess. Write the form that is squared to ``root``.
    """
    pull = _combination(load, matrix)
    stiffness = 1 / variance
    for column in range(len(load)):
        stiffness += pull[column] * load[column]
    for row in range(len(matrix)):
        root[row] = pull[row] * np.sqrt(0.5 / stiffness)
        factor = pull[row] / stiffness
        if factor != 0:
            for column in range(len(matrix)):
                matrix[row, column] -= factor * pull[column]


@subroutine
def _move_column(forms: Array, matrix: Array, linear: Array, source: int, target: int) -> None:
    """Give the coefficients of one column to another. With the target ``NONE``, drop them."""
    if target != NONE:
        linear[target] = linear[source]
        for row in range(len(forms)):
            forms[row, target] = forms[row, source]
        for other in range(len(matrix)):
            matrix[target, other] = matrix[other, target] = matrix[source, other]
        matrix[target, target] = matrix[source, source]
    linear[source] = 0
    forms[:, source] = 0
    matrix[source, :] = 0
    matrix[:, source] = 0


@subroutine
def _combination(factors: Array, vectors: Array) -> Array:
    """Return ``factors @ vectors``, quickly if most factors are 0."""
    total = np.zeros(vectors.shape[1])
    for row in range(len(factors)):
        if factors[row] != 0:
            for column in range(len(total)):
                total[column] += factors[row] * vectors[row, column]
    return total
