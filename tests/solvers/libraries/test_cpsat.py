"""CP-SAT counts only under parameters that keep every solution."""

import pytest

import tilesat
from tilesat.solvers.libraries.cpsat.parameters import SOUND_FOR_COUNTS

#: Values that change the search, for each parameter that a count takes.
VALUES = {
    "initial_polarity": ["POLARITY_TRUE", "POLARITY_RANDOM"],
    "permute_presolve_constraint_order": ["true"],
    "permute_variable_randomly": ["true"],
    "polarity_rephase_increment": [0, 3],
    "preferred_variable_order": ["IN_REVERSE_ORDER", "IN_RANDOM_ORDER"],
    "random_branches_ratio": [0.5, 1],
    "random_polarity_ratio": [0.5, 1],
    "random_seed": [7],
    "randomize_search": ["true"],
    "search_branching": [
        *("FIXED_SEARCH", "PORTFOLIO_SEARCH", "LP_SEARCH", "PSEUDO_COST_SEARCH", "HINT_SEARCH"),
        *("PORTFOLIO_WITH_QUICK_RESTART_SEARCH", "PARTIAL_FIXED_SEARCH", "RANDOMIZED_SEARCH"),
    ],
    "use_erwa_heuristic": ["true"],
    "use_phase_saving": ["false"],
    "variable_activity_decay": [0.5],
    "also_bump_variables_in_conflict_reasons": ["true"],
    "binary_minimization_algorithm": ["NO_BINARY_MINIMIZATION", "BINARY_MINIMIZATION_FROM_UIP"],
    "clause_activity_decay": [0.5],
    "clause_cleanup_lbd_bound": [0],
    "clause_cleanup_ordering": ["CLAUSE_LBD"],
    "clause_cleanup_period": [1],
    "clause_cleanup_ratio": [0.01],
    "clause_cleanup_target": [1],
    "minimization_algorithm": ["NONE", "SIMPLE"],
    "subsumption_during_conflict_analysis": ["false"],
    "default_restart_algorithms": ['"LUBY_RESTART"'],
    "restart_algorithms": ["NO_RESTART", "FIXED_RESTART"],
    "restart_period": [1],
    "use_blocking_restart": ["true"],
    "add_clique_cuts": ["false"],
    "add_lp_constraints_lazily": ["false"],
    "add_zero_half_cuts": ["false"],
    "cut_level": [0, 2],
    "linearization_level": [0, 2],
    "max_num_cuts": [0],
    "cp_model_presolve": ["false"],
    "cp_model_probing_level": [0, 1],
    "max_presolve_iterations": [0, 10],
    "symmetry_level": [0, 3, 4],
    "max_deterministic_time": [1e6],
    "max_memory_in_mb": [50_000],
    "max_number_of_conflicts": [10**9],
    "max_time_in_seconds": [1e6],
    "num_search_workers": [1],
    "num_workers": [1],
    "log_prefix": ['"c "'],
    "log_search_progress": ["true"],
    "log_to_stdout": ["false"],
}
PUZZLES = [("4x6", "I2"), ("4x4", "L3:1-3,I2,O4:0-1"), ("#?#?\n####\n?##.\n", "I2,L3")]


@pytest.mark.parametrize("parameter", sorted(SOUND_FOR_COUNTS))
def test_each_parameter_that_a_count_takes_keeps_it_right(parameter):
    for puzzle in PUZZLES:
        expected = tilesat.count(*puzzle, solver="dlx").count
        for value in VALUES[parameter]:
            solver = f"cpsat:{parameter}={value},presolve=off"
            assert tilesat.count(*puzzle, solver=solver).count == expected, solver


@pytest.mark.parametrize(
    "parameter", ["fill_tightened_domains_in_response", "use_probing_search", "use_lns_only"]
)
def test_any_other_parameter_serves_only_to_solve(parameter):
    with pytest.raises(tilesat.Declined, match=f"{parameter} is not known to keep every solution"):
        tilesat.count("6x6", "I2", solver=f"cpsat:{parameter}=true", timeout=60)
    with pytest.raises(tilesat.Declined, match=parameter):
        next(tilesat.tilings("6x6", "I2", solver=f"cpsat:{parameter}=true"))
    assert tilesat.count("4x4", "I2", solver=f"cpsat:{parameter}=false").count == 36


def test_such_a_parameter_still_solves():
    solver = "cpsat:fill_tightened_domains_in_response=true"
    assert tilesat.solve("6x6", "I2", solver=solver).status == "tileable"
